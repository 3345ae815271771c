import assert from 'node:assert/strict';
import { findProgram } from '../../src/workspace/programs.js';

/** The path of a program that a test needs. It is installed if need be. */
export async function requireProgram(name: string, condaPackage: string, env = process.env): Promise<string> {
  const variable = `TEST_${name.toUpperCase().replaceAll('-', '_')}`;
  const path = await findProgram({ name, variable, condaPackage }, env);
  assert.ok(path, `This test needs ${name}. Install it or micromamba, or name it in ${variable}.`);
  return path;
}
