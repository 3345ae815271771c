import { appendFile, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { PermanentError, RetryableError } from '../../../src/domain/errors.js';
import type { Pull, PullText } from '../../../src/ports/forge.js';
import { SignInError } from '../../../src/ports/sign-in.js';

export const AGENT = 'folder-agent';

/** Each is a file with one JSON object on a line. A pull request's last line is its present state. */
export interface Records {
  messages: { id: string; repository: string; number: number; author: string; text: string; at: string; key?: string };
  pulls: PullText & Pick<Pull, 'number' | 'state' | 'branch' | 'base'> & { repository: string };
}

/** The service's client. Here its failures become the three kinds of error that the core knows. */
export class Folder {
  constructor(
    readonly path: string,
    private readonly token: string,
  ) {}

  async signIn(): Promise<void> {
    const expected = await readFile(join(this.path, 'token'), 'utf8').catch(() => {
      throw new RetryableError(`${this.path} cannot be read. Check that it is mounted.`);
    });
    // Real services also quote what they were sent. The core masks it, since the variable is declared as a secret.
    if (this.token !== expected) throw new SignInError('tokenRefused', `${this.token} is wrong. Set EXAMPLE_TOKEN.`);
  }

  async read<Kind extends keyof Records>(kind: Kind): Promise<Records[Kind][]> {
    await this.signIn();
    const lines = (await readFile(join(this.path, `${kind}.jsonl`), 'utf8')).split('\n');
    // What follows the last line break is empty, or still being written.
    return lines.slice(0, -1).map((line) => JSON.parse(line));
  }

  async append<Kind extends keyof Records>(kind: Kind, record: Records[Kind]): Promise<void> {
    await this.signIn();
    await appendFile(join(this.path, `${kind}.jsonl`), `${JSON.stringify(record)}\n`);
  }

  /** The numbers in use. Issues and pull requests share them. */
  async listNumbers(repository: string): Promise<number[]> {
    const records = [...(await this.read('messages')), ...(await this.read('pulls'))];
    return records.filter((record) => record.repository === repository).map(({ number }) => number);
  }

  async requireIssue(repository: string, number: number): Promise<void> {
    if (!(await this.listNumbers(repository)).includes(number))
      throw new PermanentError(`${repository} has no #${number}.`);
  }

  gitPath(repository: string): string {
    return join(this.path, `${repository.replace(/^example:/, '')}.git`);
  }

  async git(repository: string, ...args: string[]): Promise<string> {
    await this.signIn();
    const { failed, stdout, stderr } = await execa('git', ['-C', this.gitPath(repository), ...args], { reject: false });
    if (failed) throw new PermanentError(`git ${args[0]} failed in ${repository}. ${stderr}`);
    return stdout;
  }
}
