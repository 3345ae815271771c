import { z } from 'zod';
import { cut } from '../../domain/text.js';
import type { Trigger } from '../../domain/trigger.js';
import { visibleCharacters, visibleText } from '../../domain/visible-text.js';
import { checksOf, resultOf } from './checks.js';
import type { Repository } from './connection.js';
import { branchOf } from './default-branch.js';
import { unlessDenied } from './failure.js';
import { endOfLog } from './job-log.js';

const MOST_JOBS = 2;
const words = z.string().nullish();
const Job = z.object({ id: z.number(), name: z.string(), conclusion: words });
const Output = z.object({ output: z.object({ summary: words, text: words }) });
const Annotation = z.object({ path: z.string(), start_line: z.number(), message: words });

async function jobLog(repository: Repository, id: string | number, name: string): Promise<string> {
  const log = await endOfLog(repository, id);
  return log ? `The end of the log of “${name}”:\n${log}` : `The log of “${name}” could not be read.`;
}

/** Another App's check has no log on GitHub, only what it wrote there. */
async function checkOutput({ api }: Repository, id: string): Promise<string[]> {
  const { output } = (await unlessDenied(api.get(`check-runs/${id}`, Output))) ?? {};
  const annotations = (await unlessDenied(api.list(`check-runs/${id}/annotations`, Annotation, { pages: 1 }))) ?? [];
  const notes = annotations.map(({ path, start_line, message }) => `${path}:${start_line}: ${message ?? ''}`);
  return [visibleText(output?.summary ?? ''), visibleText(output?.text ?? ''), notes.join('\n')].map((text) =>
    cut(text, 4000),
  );
}

async function evidence(
  repository: Repository,
  { kind, id = '', name = '', app }: Record<string, string>,
): Promise<string[]> {
  if (kind === 'check')
    return app === 'github-actions' ? [await jobLog(repository, id, name)] : checkOutput(repository, id);
  if (kind !== 'run') return [];
  const jobs = (await unlessDenied(repository.api.list(`actions/runs/${id}/jobs`, Job, { field: 'jobs' }))) ?? [];
  const failed = jobs.filter(({ conclusion }) => resultOf(conclusion) === 'failed');
  const logs = await Promise.all(failed.slice(0, MOST_JOBS).map((job) => jobLog(repository, job.id, job.name)));
  return [
    ...logs,
    ...failed.slice(MOST_JOBS, 20).map((job) => `“${job.name}” failed too: actions/jobs/${job.id}/logs`),
  ];
}

async function onBase(repository: Repository, { base, name }: Record<string, string>): Promise<string> {
  const sha = base && (await branchOf(repository, base))?.commit.sha;
  const results = (sha ? await checksOf(repository, sha) : [])
    .filter((check) => check.name === name)
    .map(({ result }) => result);
  if (results.includes('failed'))
    return `“${name}” fails on the base branch, ${base}, too, so this change may not be the cause.`;
  return results.includes('passed') ? `“${name}” passes on ${base}.` : '';
}

/** For a failed check, its log and how it does on the base. For an inline comment, the lines that it is about. */
export async function detailOf(repository: Repository, trigger: Trigger): Promise<string | undefined> {
  const ref = trigger.ref ?? {};
  let parts: string[] = [];
  if (trigger.kind === 'check' && trigger.result === 'failed') {
    parts = (await Promise.all([onBase(repository, ref), evidence(repository, ref)])).flat();
  } else if (trigger.kind === 'inline' && ref.path) {
    const comment = await unlessDenied(repository.api.get(ref.path, z.object({ diff_hunk: z.string() })));
    // A hunk ends at the line that was commented on.
    parts = [cut(comment?.diff_hunk.split('\n').slice(-12).join('\n') ?? '', 2000)];
  }
  return repository.secrets.mask(visibleCharacters(parts.filter(Boolean).join('\n\n'))) || undefined;
}
