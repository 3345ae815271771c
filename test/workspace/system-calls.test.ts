import { readFileSync } from 'node:fs';
import { constants } from 'node:os';
import { describe, expect, test } from '@jest/globals';
import { systemCallFilter } from '../../src/workspace/sandbox/system-calls.js';
import { Site } from './site.js';

/** Runs a filter as the kernel does, so that the other processor's is tested too. */
function verdict(program, arch, call, argument = 0) {
  let value;
  for (let at = 0; ; at += 8) {
    const [code, operand] = [program.readUInt16LE(at), program.readUInt32LE(at + 4)];
    if (code === 0x06) {
      const error = Object.keys(constants.errno).find((name) => operand === 0x50000 + constants.errno[name]);
      return { 0x7fff0000: 'allowed', 0x80000000: 'killed' }[operand] ?? error;
    }
    if (code === 0x20) value = { 0: call, 4: arch, 16: argument }[operand];
    else {
      const holds = { 0x15: value === operand, 0x25: value > operand, 0x45: (value & operand) !== 0 }[code];
      at += 8 * program[at + (holds ? 2 : 3)];
    }
  }
}

const CALLS = {
  x64: { read: 0, ptrace: 101, clone: 56, unshare: 272, mount: 165, socket: 41, bpf: 321, keyctl: 250 },
  arm64: { read: 63, ptrace: 117, clone: 220, unshare: 97, mount: 40, socket: 198, bpf: 280, keyctl: 219 },
};
const [CLONE3, IO_URING_SETUP, NEWUSER, THREAD] = [435, 425, 0x10000000, 0x3d0f00];

describe.each([
  ['x64', 0xc000003e, 0x40000003],
  ['arm64', 0xc00000b7, 0x40000028],
])('the filter for %s', (name, arch, arch32) => {
  const { read, ptrace, clone, unshare, mount, socket, bpf, keyctl } = CALLS[name];
  test.each([
    ['a read', [read], 'allowed', 'allowed'],
    ['a debugger', [ptrace], 'allowed', 'allowed'],
    ['a thread', [clone, THREAD], 'allowed', 'allowed'],
    ['an IPv6 socket', [socket, 10], 'allowed', 'allowed'],
    ['a child in a user namespace', [clone, NEWUSER | 17], 'EPERM', 'allowed'],
    ['a user namespace', [unshare, NEWUSER], 'EPERM', 'allowed'],
    ['clone3', [CLONE3], 'ENOSYS', 'allowed'],
    ['a mount', [mount], 'EPERM', 'allowed'],
    ['io_uring', [IO_URING_SETUP], 'EPERM', 'EPERM'],
    ['bpf', [bpf], 'EPERM', 'EPERM'],
    ['keyctl', [keyctl], 'EPERM', 'EPERM'],
    ['a vsock', [socket, 40], 'EAFNOSUPPORT', 'EAFNOSUPPORT'],
    ['a call under its x32 number', [0x40000000 + unshare, NEWUSER], 'ENOSYS', 'ENOSYS'],
  ])('judges %s', (_, call, ...expected) => {
    const levels = ['filtered', 'namespaces'];
    expect(levels.map((level) => verdict(systemCallFilter(level, name), arch, ...call))).toEqual(expected);
  });

  test('ends a 32-bit program', () => {
    expect(verdict(systemCallFilter('filtered', name), arch32, read)).toBe('killed');
  });
});

test('a processor with no filter is named, with the way on', () => {
  expect(() => systemCallFilter('filtered', 'riscv64')).toThrow(/riscv64.*systemCalls/);
});

test.each([
  ['filtered', { filters: 1, unshares: false }],
  ['namespaces', { filters: 1, unshares: true }],
  ['all', { filters: 0, unshares: true }],
])('with systemCalls %s, a sandbox has %j', async (systemCalls, expected) => {
  const count = (status) => Number(/Seccomp_filters:\s*(\d+)/.exec(status)[1]);
  const outside = count(readFileSync('/proc/self/status', 'utf8'));
  const workspace = await new Site().prepared({ systemCalls });
  const filters = count(await workspace.must('cat /proc/self/status')) - outside;
  expect({ filters, unshares: (await workspace.run('unshare -U true')).exitCode === 0 }).toEqual(expected);
  // A debugger could take over any process that had no filter.
  expect(count(await workspace.must('cat /proc/1/status')) - outside).toBe(filters);
});
