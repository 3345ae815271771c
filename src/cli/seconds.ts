import { InvalidArgumentError } from 'commander';

/** Parses an option's value. */
export function seconds(text: string): number {
  if (Number(text) >= 0.1 && Number(text) <= 86_400) return Number(text);
  throw new InvalidArgumentError('Write a number of seconds from 0.1 to 86400.');
}
