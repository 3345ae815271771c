// The trial's model, fetched from Hugging Face and made into a file that Ollama reads.
import { realpathSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { cachedFolder } from '../test/support/cache.js';
import { requireProgram } from '../test/support/programs.js';

export const MODEL = 'HuggingFaceTB/SmolLM3-3B';
export const QUANTIZATION = 'Q4_0';
const FILES = ['config.json', 'tokenizer.json', 'model-00001-of-00002.safetensors', 'model-00002-of-00002.safetensors'];
const CONVERTER = fileURLToPath(new URL('to-gguf.py', import.meta.url));

/** The path of the model's GGUF file. */
export async function installWeights(): Promise<string> {
  const folder = await cachedFolder(`models/${MODEL}-${QUANTIZATION}`, async (attempt) => {
    console.log(`Downloading and converting ${MODEL} (6.2 GB, once).`);
    const python = join(dirname(realpathSync(await requireProgram('gguf-dump', 'gguf'))), 'python');
    const run = execa({ cwd: attempt });
    for (const file of FILES)
      await run`curl -fsSL --retry 3 -o ${file} https://huggingface.co/${MODEL}/resolve/main/${file}`;
    await run`${python} ${CONVERTER} . model.gguf`;
    for (const file of FILES) rmSync(join(attempt, file));
  });
  return join(folder, 'model.gguf');
}
