import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { closeSync, constants, ftruncateSync, openSync, readSync, unlinkSync, writeSync } from 'node:fs';
import { Socket } from 'node:net';

const MIB = 1024 * 1024;
export const KEPT_START = 2 * MIB;
const [KEPT_END, LARGEST] = [MIB / 4, 4 * MIB];
/** What follows `KEPT_START` in a log whose middle is gone. The host needs the number to find its place again. */
export const GAP = /^\n\[(\d{1,15}) bytes of output were dropped here, to keep this file small\.\]\n/;
const scratch = Buffer.allocUnsafe(MIB);

/** @type {string[]} */
let spareFifos = [];

/** Node's own "pipes" are sockets, on which `> /dev/stderr` fails. Real ones cost a process, so they come in batches. */
function openPipe() {
  if (spareFifos.length === 0) {
    const batch = Array.from({ length: 32 }, () => `${randomUUID()}.pipe`);
    execFileSync('mkfifo', batch, { stdio: 'ignore' });
    spareFifos = batch;
  }
  const fifo = spareFifos.pop() ?? '';
  const output = openSync(fifo, constants.O_RDONLY | constants.O_NONBLOCK);
  const input = openSync(fifo, constants.O_WRONLY);
  unlinkSync(fifo);
  return { input, output };
}

/** Copies a job's output to a file of bounded size that always holds its start and its end. */
export class JobLog {
  /** Where the job writes. @type {number} */
  input;
  #output;
  #file;
  #size = 0;
  /** All that the job has written, dropped or not. */
  #written = 0;
  #open = true;

  /** @param {string} path */
  constructor(path) {
    this.#file = openSync(path, 'a+');
    const pipe = openPipe();
    this.input = pipe.input;
    this.#output = pipe.output;
    const reader = new Socket({ fd: pipe.output, writable: false });
    reader.on('data', (chunk) => this.append(chunk));
    reader.on('error', () => (this.#open = false));
    reader.on('end', () => (this.#open = false));
    reader.on('close', () => {
      closeSync(this.#file);
      this.#file = -1;
    });
  }

  /** Takes what the pipe holds now. A child that was left behind may keep it open for ever. @returns {void} */
  drain() {
    try {
      if (this.#open) this.append(scratch.subarray(0, readSync(this.#output, scratch)));
    } catch {
      // It holds nothing.
    }
  }

  /** @param {Buffer} chunk @returns {void} */
  append(chunk) {
    try {
      const length = writeSync(this.#file, chunk);
      this.#size += length;
      this.#written += length;
      if (this.#size <= LARGEST) return;
      const end = scratch.subarray(0, readSync(this.#file, scratch, 0, KEPT_END, this.#size - KEPT_END));
      const gap = `\n[${this.#written - KEPT_START - KEPT_END} bytes of output were dropped here, to keep this file small.]\n`;
      ftruncateSync(this.#file, KEPT_START);
      this.#size = KEPT_START + writeSync(this.#file, gap) + writeSync(this.#file, end);
    } catch {
      // The disk is full. The job goes on without this part of its output.
    }
  }
}
