// Ollama on loopback, with the trial's model.
// conda-forge's llama.cpp is built without AVX, and takes minutes for each answer.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { freePorts } from '../test/support/processes.js';
import { requireProgram } from '../test/support/programs.js';
import { until } from '../test/support/until.js';
import { installWeights } from './weights.js';

/** Two cores take minutes to read this much. */
export const CONTEXT_TOKENS = 16_384;
const NAME = 'smollm3';

export interface ModelServer {
  version: string;
  /** The variables that point the product at it. */
  env: Record<string, string>;
  close(): Promise<void>;
}

function modelfile(weights: string, threads: number): string {
  const template = readFileSync(new URL('chat-template.gotmpl', import.meta.url), 'utf8');
  const parameters = {
    num_ctx: CONTEXT_TOKENS,
    num_thread: threads,
    // A small model can ramble until its context is full.
    num_predict: 400,
    // Always the likeliest token, so that runs can be compared.
    top_k: 1,
    repeat_penalty: 1,
    stop: '<|im_end|>',
  };
  return [
    `FROM "${weights}"`,
    `TEMPLATE """${template}"""`,
    ...Object.entries(parameters).map(([name, value]) => `PARAMETER ${name} ${value}`),
  ].join('\n');
}

export async function startModelServer(root: string, threads = availableParallelism()): Promise<ModelServer> {
  const [program, weights] = [await requireProgram('ollama', 'ollama'), await installWeights()];
  const [port] = await freePorts(1);
  const url = `http://127.0.0.1:${port}`;
  mkdirSync(root, { recursive: true });
  writeFileSync(join(root, 'Modelfile'), modelfile(weights, threads));
  const env = { HOME: root, OLLAMA_HOST: url, OLLAMA_NO_CLOUD: '1', OLLAMA_KEEP_ALIVE: '-1' };
  const ollama = execa({ cwd: root, env, extendEnv: false, stdin: 'ignore' });
  const server = ollama({ stderr: { file: join(root, 'ollama.log') }, reject: false })`${program} serve`;
  const close = async (): Promise<void> => {
    server.kill();
    await server;
  };
  try {
    const version = await until('Ollama answers', async () => (await fetch(`${url}/api/version`)).json(), 120);
    await ollama`${program} create ${NAME}`;
    return {
      version: (version as { version: string }).version,
      env: { OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: 'none', SUPERAGENT_MODEL: NAME },
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}
