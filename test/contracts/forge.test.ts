import { driveExample } from './drivers/example.js';
import { driveGitHub } from './drivers/github.js';
import { driveLocal } from './drivers/local.js';
import { describeForge } from './forge.js';

describeForge('github', driveGitHub);
describeForge('local', driveLocal, { lacks: ['service'] });
describeForge('example', driveExample);
