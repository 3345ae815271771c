/** The sandbox's system call filter, as the classic BPF program that the kernel's seccomp takes. */
import { constants } from 'node:os';
import { PermanentError } from '../../domain/errors.js';

/** A call's number on x86-64, and on arm64 if it exists there. */
type Call = [x64: number, arm64?: number];

/** What a sandbox inside the sandbox needs. */
const NAMESPACE_CALLS: Record<string, Call> = {
  setns: [308, 268],
  mount: [165, 40],
  umount2: [166, 39],
  pivot_root: [155, 41],
  chroot: [161, 51],
  open_tree: [428, 428],
  move_mount: [429, 429],
  fsopen: [430, 430],
  fsconfig: [431, 431],
  fsmount: [432, 432],
  fspick: [433, 433],
  mount_setattr: [442, 442],
  open_tree_attr: [467, 467],
};

/** Large parts of the kernel that builds and tests do without, and calls that act on the whole machine. */
const KERNEL_CALLS: Record<string, Call> = {
  io_uring_setup: [425, 425],
  io_uring_enter: [426, 426],
  io_uring_register: [427, 427],
  bpf: [321, 280],
  perf_event_open: [298, 241],
  userfaultfd: [323, 282],
  add_key: [248, 217],
  request_key: [249, 218],
  keyctl: [250, 219],
  kexec_load: [246, 104],
  kexec_file_load: [320, 294],
  init_module: [175, 105],
  finit_module: [313, 273],
  delete_module: [176, 106],
  reboot: [169, 142],
  swapon: [167, 224],
  swapoff: [168, 225],
  acct: [163, 89],
  quotactl: [179, 60],
  quotactl_fd: [443, 443],
  syslog: [103, 116],
  open_by_handle_at: [304, 265],
  fanotify_init: [300, 262],
  settimeofday: [164, 170],
  clock_settime: [227, 112],
  move_pages: [279, 239],
  migrate_pages: [256, 238],
  iopl: [172],
  ioperm: [173],
  modify_ldt: [154],
  uselib: [134],
};

const CLONE: Call = [56, 220];
const CLONE3: Call = [435, 435];
const UNSHARE: Call = [272, 97];
const SOCKET: Call = [41, 198];
const SOCKETPAIR: Call = [53, 199];
/** Later numbers are calls that this filter has not judged, or those of the x32 interface. */
const LAST_KNOWN_CALL = 469;

const CLONE_NEWUSER = 0x1000_0000;
/** Unix, IPv4, IPv6 and netlink. Some others, such as vsock, lead out of a network namespace. */
const SOCKET_FAMILIES = [1, 2, 10, 16];

const PROCESSORS: Partial<Record<string, { column: 0 | 1; auditArch: number }>> = {
  x64: { column: 0, auditArch: 0xc000_003e },
  arm64: { column: 1, auditArch: 0xc000_00b7 },
};

/** A jump skips `ifTrue` or `ifFalse` instructions. */
type Instruction = [code: number, ifTrue: number, ifFalse: number, operand: number];
const [LOAD, EQUALS, EXCEEDS, HAS_BITS, RETURN] = [0x20, 0x15, 0x25, 0x45, 0x06];
/** Where each field lies in the kernel's `seccomp_data`. */
const OFFSETS = { call: 0, arch: 4, firstArgument: 16 };
const load = (field: keyof typeof OFFSETS): Instruction => [LOAD, 0, 0, OFFSETS[field]];
const ALLOW: Instruction = [RETURN, 0, 0, 0x7fff_0000];
const KILL: Instruction = [RETURN, 0, 0, 0x8000_0000];
const fail = (error: keyof typeof constants.errno): Instruction => [RETURN, 0, 0, 0x5_0000 + constants.errno[error]];

/** The program for bubblewrap's `--seccomp`. */
export function systemCallFilter(level: 'filtered' | 'namespaces', arch: string = process.arch): Buffer {
  const processor = PROCESSORS[arch];
  if (!processor) throw new PermanentError(`There is no system call filter for ${arch}. Set systemCalls to all.`);
  const on = (call: Call, ...verdict: Instruction[]): Instruction[] => {
    const number = call[processor.column];
    return number === undefined ? [] : [[EQUALS, 0, verdict.length, number], ...verdict];
  };
  const deny = (calls: Record<string, Call>): Instruction[] =>
    Object.values(calls).flatMap((call) => on(call, fail('EPERM')));
  const noUserNamespace: Instruction[] = [load('firstArgument'), [HAS_BITS, 0, 1, CLONE_NEWUSER], fail('EPERM'), ALLOW];
  const knownFamily: Instruction[] = [
    load('firstArgument'),
    ...SOCKET_FAMILIES.flatMap((family): Instruction[] => [[EQUALS, 0, 1, family], ALLOW]),
    fail('EAFNOSUPPORT'),
  ];
  const namespaceRules = [
    ...deny(NAMESPACE_CALLS),
    ...[CLONE, UNSHARE].flatMap((call) => on(call, ...noUserNamespace)),
    // Its flags lie in memory, which a filter cannot read. With this answer, C libraries use `clone`.
    ...on(CLONE3, fail('ENOSYS')),
  ];
  return encode([
    // A 32-bit program numbers its calls otherwise, and would pass every rule.
    load('arch'),
    [EQUALS, 1, 0, processor.auditArch],
    KILL,
    load('call'),
    [EXCEEDS, 0, 1, LAST_KNOWN_CALL],
    fail('ENOSYS'),
    ...deny(KERNEL_CALLS),
    ...[SOCKET, SOCKETPAIR].flatMap((call) => on(call, ...knownFamily)),
    ...(level === 'filtered' ? namespaceRules : []),
    ALLOW,
  ]);
}

function encode(program: Instruction[]): Buffer {
  const bytes = Buffer.alloc(8 * program.length);
  for (const [index, [code, ifTrue, ifFalse, operand]] of program.entries()) {
    bytes.writeUInt16LE(code, 8 * index);
    bytes.set([ifTrue, ifFalse], 8 * index + 2);
    bytes.writeUInt32LE(operand, 8 * index + 4);
  }
  return bytes;
}
