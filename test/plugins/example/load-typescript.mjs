// Module hooks that run this folder's TypeScript against the build, as if it had been compiled with `src`.
// With a second copy of the core's error classes, `instanceof` would fail.
import { fileURLToPath } from 'node:url';
import { transformFile } from '@swc/core';

const HERE = new URL('.', import.meta.url).href;

export function resolve(specifier, context, next) {
  if (!context.parentURL?.startsWith(HERE)) return next(specifier, context);
  return next(specifier.replace('../src/', '../dist/').replace(/^(\.\/\w+)\.js$/, '$1.ts'), context);
}

export async function load(url, context, next) {
  if (!url.startsWith(HERE) || !url.endsWith('.ts')) return next(url, context);
  const { code } = await transformFile(fileURLToPath(url), { jsc: { target: 'es2022' } });
  return { format: 'module', source: code, shortCircuit: true };
}
