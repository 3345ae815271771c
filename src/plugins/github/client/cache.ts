/**
 * Options for a cache of GitHub's answers. Ages go by the wall clock, which keeps running while the machine sleeps.
 * Dropping an entry does not fail the callers who are still waiting for it.
 */
export const CACHE_OPTIONS = { max: 1000, perf: Date, ttlResolution: 0, ignoreFetchAbort: true };
