import { Command } from 'commander';
import type { Explanation } from '../../domain/eval/explanation.js';
import { readEnvironment } from '../../process/environment.js';
import { findAgent } from '../agent.js';
import { examples } from '../examples.js';
import { printJson, table } from '../print.js';

/** A running agent is asked, since it may have variables that this shell lacks. */
async function explanationOf(url: string, askModel: boolean): Promise<Explanation> {
  const env = readEnvironment();
  const agent = findAgent(env);
  if (agent?.url && agent.role !== 'host') return agent.ask('POST', 'eval', { url, askModel }, 300_000);
  const { explain } = await import('../../agent/eval/explain.js');
  const { loadConfig } = await import('../../process/config.js');
  const { inspect } = await import('../../operations/doctor/inspect.js');
  return inspect(loadConfig(env), (services) => explain(services, url, { askModel }));
}

function verdict({ decision, wouldAccept, rules, reason }: NonNullable<Explanation['router']>): string {
  const notes = [wouldAccept && 'auto mode would accept', rules.length && `rules: ${rules.join(', ')}`].filter(Boolean);
  return `${decision}${notes.length ? ` (${notes.join('; ')})` : ''}. ${reason}`;
}

function print({ message, past, gate, router, policyVersion }: Explanation): void {
  const then = past ? [past.routing, ...past.decisions.map(verdict)] : ['The agent has not seen it.'];
  console.log(
    table([
      ['Message', `${message.sender} on ${message.thread}: ${message.excerpt}`],
      ...then.map((line, index) => [index ? '' : 'At the time', line]),
      ['Gate now', `${gate.strength ?? 'not admitted'}. ${gate.why}`],
      ...(gate.tickets.length ? [['Goes to', gate.tickets.map((id) => `Ticket ${id}`).join(', ')]] : []),
      ['Router now', router ? verdict(router) : 'Not asked.'],
    ]),
  );
  console.log(`\nA dry run under Policy version ${policyVersion}: nothing was started or posted.`);
}

export function evaluate(): Command {
  const issue = 'https://HOST/OWNER/NAME/issues/12';
  return new Command('eval')
    .description('show what the gate and the router would do with a message, and why; starts and posts nothing')
    .argument('<url>', 'the link to an issue, a pull request or a comment')
    .option('--no-model', 'ask only the gate, which costs no tokens')
    .option('--json', 'print it as JSON')
    .addHelpText(
      'after',
      examples({ [`eval ${issue}`]: 'an issue', [`eval '${issue}#issuecomment-345' --no-model`]: 'a comment' }),
    )
    .action(async (url: string, { model, json }: { model: boolean; json?: boolean }) => {
      (json ? printJson : print)(await explanationOf(url, model));
    });
}
