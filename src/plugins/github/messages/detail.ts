import { z } from 'zod';
import { clip } from '../../../domain/text/excerpt.js';
import { cut } from '../../../domain/text/shorten.js';
import type { Trigger } from '../../../domain/trigger/trigger.js';
import { visibleCharacters, visibleText } from '../../../domain/trigger/visible-text.js';
import { unlessDenied } from '../client/errors.js';
import type { Repository } from '../client/github-client.js';
import { OptionalText } from '../client/schemas.js';
import { readBranch } from '../forge/branches.js';
import { listChecks, toResult } from '../forge/checks.js';
import { readLogTail } from '../forge/job-log.js';
import { readInlineContext } from './inline-context.js';

const MOST_JOBS = 2;
const Job = z.object({ id: z.number(), name: z.string(), conclusion: OptionalText });
const Output = z.object({ output: z.object({ title: OptionalText, summary: OptionalText, text: OptionalText }) });
const Annotation = z.object({
  path: z.string(),
  start_line: z.number().nullish(),
  annotation_level: OptionalText,
  title: OptionalText,
  message: OptionalText,
  raw_details: OptionalText,
});

const noLog = (name: string) => `The log of “${name}” could not be read.`;

async function jobLog(repository: Repository, id: string | number, name: string): Promise<string | undefined> {
  const log = await readLogTail(repository, id);
  return log ? `The end of the log of “${name}”:\n${log}` : undefined;
}

/** What a check wrote on GitHub, with its failures before its warnings. */
async function checkOutput({ api }: Pick<Repository, 'api'>, id: string): Promise<string[]> {
  const { output } = (await unlessDenied(api.get(`check-runs/${id}`, Output))) ?? {};
  const annotations = (await unlessDenied(api.list(`check-runs/${id}/annotations`, Annotation, { pages: 3 }))) ?? [];
  const notes = annotations
    .toSorted((a, b) => Number(b.annotation_level === 'failure') - Number(a.annotation_level === 'failure'))
    .map(({ path, start_line, title, message, raw_details }) => {
      const text = [...new Set([title, message, raw_details])].filter(Boolean).join('\n');
      return `${path}${start_line ? `:${start_line}` : ''}: ${clip(text, 1500)}`;
    });
  const written = [output?.title, output?.summary, output?.text].map((text) => clip(visibleText(text ?? ''), 4000));
  return [...written, cut(notes.join('\n'), 6000)].filter(Boolean);
}

async function readEvidence(repository: Repository, ref: Record<string, string>): Promise<string[]> {
  const { kind, id = '', name = '', app } = ref;
  if (kind === 'check') {
    // A test reporter's check also names Actions as its App, but has no log.
    const output = await checkOutput(repository, id);
    if (app !== 'github-actions') return output;
    return [...output, (await jobLog(repository, id, name)) ?? (output.length > 0 ? '' : noLog(name))];
  }
  if (kind !== 'run') return [];
  const jobs = (await unlessDenied(repository.api.list(`actions/runs/${id}/jobs`, Job, { field: 'jobs' }))) ?? [];
  const failed = jobs.filter(({ conclusion }) => toResult(conclusion) === 'failed');
  const logs = await Promise.all(
    failed.slice(0, MOST_JOBS).map(async (job) => (await jobLog(repository, job.id, job.name)) ?? noLog(job.name)),
  );
  const others = failed.slice(MOST_JOBS, 20).map((job) => `“${job.name}” failed too: actions/jobs/${job.id}/logs`);
  return [...logs, ...others];
}

async function describeOnBase(repository: Repository, { base, name }: Record<string, string>): Promise<string> {
  const sha = base && (await readBranch(repository, base))?.commit.sha;
  const checks = sha ? await listChecks(repository, sha) : [];
  const results = checks.filter((check) => check.name === name).map(({ result }) => result);
  if (results.includes('failed'))
    return `“${name}” fails on the base branch, ${base}, too, so this change may not be the cause.`;
  return results.includes('passed') ? `“${name}” passes on ${base}.` : '';
}

/** For a failed check, its log and how it does on the base. For an inline comment, its code and review thread. */
export async function readDetail(repository: Repository, trigger: Trigger): Promise<string | undefined> {
  const ref = trigger.ref ?? {};
  let parts: string[] = [];
  if (trigger.kind === 'check' && trigger.result === 'failed') {
    parts = (await Promise.all([describeOnBase(repository, ref), readEvidence(repository, ref)])).flat();
  } else if (trigger.kind === 'inline') {
    parts = await readInlineContext(repository, trigger);
  }
  return repository.secrets.mask(visibleCharacters(parts.filter(Boolean).join('\n\n'))) || undefined;
}
