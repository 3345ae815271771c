import { InvalidArgumentError } from 'commander';

/** Parses a command-line option's value. */
export function whole(text: string): number {
  if (!/^\d{1,6}$/.test(text)) throw new InvalidArgumentError('Give a whole number under a million.');
  return Number(text);
}
