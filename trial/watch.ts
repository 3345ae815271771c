// Prints what the product does with one request, as its API shows it.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Ticket, TranscriptEntry } from '../src/api/shapes.js';
import type { Decision } from '../src/domain/eval/decision.js';
import { oneLine } from '../src/domain/text/shorten.js';
import type { Product } from '../test/support/product.js';
import { MOST_STEPS, type Findings } from './verdict.js';

const BUSY = ['queued', 'working'];
/** Two polls, so that a second comment or a second Ticket would be seen. */
const QUIET_MS = 25_000;

function linesOf({ role, text, calls = [] }: TranscriptEntry): string[] {
  const speaker = { user: 'product', assistant: 'model', tool: 'result', summary: 'summary' }[role];
  return [text, ...calls.map((call) => `${call.name} ${call.arguments}`)]
    .filter((line) => line.trim())
    .map((line) => `${speaker}: ${oneLine(line, 400)}`);
}

/** Returns once the product has been at rest for a while, has died, has looped, or has had its `minutes`. */
export async function watch(
  product: Product,
  minutes: number,
): Promise<Pick<Findings, 'settled' | 'ticket' | 'replies'>> {
  const began = Date.now();
  const said = new Set<string>();
  let [lastNews, lastEntry] = [began, 0];
  const say = (line: string): void => {
    lastNews = Date.now();
    console.log(`${String(Math.round((lastNews - began) / 1000)).padStart(5)} s  ${line}`);
  };
  const sayOnce = (line: string): void => {
    if (!said.has(line)) say(line);
    said.add(line);
  };
  let ticket: Ticket | undefined;
  let replies = 0;

  async function isAtRest(): Promise<boolean> {
    const decisions: Decision[] = (await product.get('decisions')).decisions;
    for (const { decision, reason } of decisions) sayOnce(`Eval: ${decision}. ${reason}`);
    [ticket] = (await product.get('tickets')).tickets;
    if (!ticket) return decisions.length > 0;
    const { entries } = await product.get(`tickets/${ticket.id}/transcript?after=${lastEntry}`);
    for (const entry of entries as TranscriptEntry[]) {
      linesOf(entry).forEach(say);
      lastEntry = entry.id;
      if (entry.role === 'tool' && entry.text.startsWith('Posted on ')) replies++;
    }
    const { id, title, stage, outcome, halt } = ticket;
    sayOnce(`Ticket ${id}, "${title}", is ${[stage, outcome, halt].filter(Boolean).join(': ')}`);
    return !BUSY.includes(stage);
  }

  while (product.isRunning && Date.now() - began < minutes * 60_000 && (ticket?.steps ?? 0) <= MOST_STEPS) {
    const atRest = await isAtRest().catch((error: Error) => sayOnce(`The API failed: ${error.message}`));
    if (atRest && Date.now() - lastNews > QUIET_MS) return { settled: true, ticket, replies };
    await sleep(2000);
  }
  return { settled: false, ticket, replies };
}
