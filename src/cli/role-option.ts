import { Option } from 'commander';
import { ROLES } from '../process/role.js';

export function roleOption(): Option {
  return new Option('--role <role>', 'the parts to run, in a cluster').choices(ROLES);
}
