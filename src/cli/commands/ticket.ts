import { Command, InvalidArgumentError } from 'commander';
import type { Ticket, TicketList } from '../../api/shapes.js';
import { formatCost, formatUsage } from '../../domain/usage/cost.js';
import { requireAgent } from '../agent.js';
import { examples } from '../examples.js';
import { printJson, table } from '../print.js';

/** An id as people meet it: `12`, `#12`, or the workflow's `worker-12`. */
function ticketId(text: string): number {
  const digits = /^(?:#|worker-)?(\d{1,15})$/i.exec(text.trim())?.[1];
  if (!digits) throw new InvalidArgumentError('Give the number that `superagent ticket list` shows.');
  return Number(digits);
}

const stageOf = ({ stage, outcome }: Ticket) => (outcome ? `${stage} (${outcome})` : stage);

async function list({ json, ...filter }: { json?: boolean } & Partial<Record<'stage' | 'before', string>>) {
  const page = await requireAgent().ask<TicketList>('GET', `tickets?${new URLSearchParams(filter).toString()}`);
  if (json) return printJson(page);
  if (!page.tickets.length) return console.log('No Tickets.');
  const rows = page.tickets.map((ticket) => [
    ticket.id,
    stageOf(ticket),
    ticket.name,
    ticket.thread,
    formatCost(ticket.usage.cost),
    ticket.title,
  ]);
  console.log(table([['ID', 'STAGE', 'NAME', 'THREAD', 'COST', 'TITLE'], ...rows]));
  if (page.next) console.log(`\nFor older ones, add --before ${page.next}`);
}

async function show(id: number, { json }: { json?: boolean }) {
  const ticket = await requireAgent().ask<Ticket>('GET', `tickets/${id}`);
  if (json) return printJson(ticket);
  const { mandate, usage, pulls, historyUrl } = ticket;
  console.log(
    table([
      [`Ticket ${id}`, ticket.title],
      ['Name', ticket.name],
      ['Stage', stageOf(ticket)],
      ['Thread', ticket.thread],
      ['Asked by', `${mandate.requester} (${mandate.strength}), under Policy version ${mandate.policyVersion}`],
      ['Scope', mandate.scope],
      ...pulls.map((pull) => ['Pull request', `${pull.url} (${pull.state}, ${pull.reviewRounds} review rounds)`]),
      ['Usage', `${ticket.steps} steps, ${formatUsage(usage)}`],
      ...(historyUrl ? [['History', historyUrl]] : []),
    ]),
  );
}

const post = (action: string, done: string) => async (id: number) => {
  await requireAgent().ask('POST', `tickets/${id}/${action}`);
  console.log(`Ticket ${id} ${done}.`);
};

export function ticket(): Command {
  const command = new Command('ticket').description('list, show, stop, retry or recover Tickets');
  const uses: Record<string, string> = {};
  const add = (name: string, description: string, example: string, does: string) => {
    uses[`ticket ${name} ${example}`] = does;
    const help = examples({ [`ticket ${name} ${example}`]: does });
    return command.command(name).description(description).addHelpText('after', help);
  };
  const id = ['<id>', 'the Ticket’s number', ticketId] as const;

  add('list', 'list Tickets, newest first', '--stage blocked,failed', 'those that are stuck')
    .option('--stage <stages>', 'only these stages, separated by commas')
    .option('--search <text>', 'only those with this in their title, name or Thread')
    .option('--before <id>', 'only those older than this one')
    .option('--json', 'print them as JSON')
    .action(list);
  add('show', 'show one Ticket', '12', 'its Mandate, pull requests and usage')
    .argument(...id)
    .option('--json', 'print it as JSON')
    .action(show);
  add('stop', 'stop a Ticket for good', '12', 'kills its jobs; nothing more is pushed')
    .argument(...id)
    .action(post('stop', 'is stopping'));
  add('retry', 'let a blocked or failed Ticket go on', '12', 'once the cause is mended')
    .argument(...id)
    .action(post('retry', 'goes on'));
  add('recover', 'start a stuck Ticket’s workflow again from its saved state', '12', 'nothing is lost or done twice')
    .argument(...id)
    .action(post('recover', 'goes on from its saved state'));
  return command.addHelpText('after', examples(uses));
}
