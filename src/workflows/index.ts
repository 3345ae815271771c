export { diff } from './diff.js';
export { lessons } from './lessons.js';
export { retention } from './retention.js';
export { router } from './router.js';
export { slots } from './slots.js';
export { source } from './source.js';
export { subagent } from './subagent.js';
export { ticket } from './ticket.js';
