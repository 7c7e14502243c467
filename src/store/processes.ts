import fs from 'node:fs';
import os from 'node:os';
import { codeOf } from './failure.ts';

const TICKS_PER_SECOND = 100;
const CLOCK_SLACK_MS = 60_000;

/** What was recorded of a process while it ran. */
export interface ProcessMark {
  pid: number;
  /** When it was known to be running. */
  startedAt?: number | undefined;
  /** Field 22 of /proc/PID/stat. */
  procStart?: unknown;
  pidDomain?: string | undefined;
}

function fromProc<T>(read: () => T): T | undefined {
  try {
    return process.platform === 'linux' ? read() : undefined;
  } catch {
    return undefined;
  }
}

/** The fields after the command's name, which may itself hold spaces. */
const statOf = (pid: number) =>
  fromProc(() => fs.readFileSync(`/proc/${pid}/stat`, 'latin1').split(') ').at(-1)?.split(' '));

export const startTicksOf = (pid: number) => statOf(pid)?.[19];

/** Of a process that is running now. */
export const markOf = (pid: number): ProcessMark => ({
  pid,
  startedAt: Date.now(),
  procStart: startTicksOf(pid),
  pidDomain: process.platform === 'linux' ? `linux:${pidNamespace()}` : undefined,
});

/** For systems with no /proc. Empty where there is no `ps` either. */
function fromPs(field: string, pid: number): string {
  const { spawnSync } = process.getBuiltinModule('node:child_process');
  return spawnSync('/bin/ps', ['-ww', '-o', `${field}=`, '-p', String(pid)], { encoding: 'utf8' }).stdout?.trim() ?? '';
}

export const argumentsOf = (pid: number): string[] =>
  fromProc(() => fs.readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0')) ?? fromPs('args', pid).split(' ');

/** The pids above this process, nearest first. */
export function* ancestors(): Generator<number> {
  for (let pid = process.ppid; pid > 0; pid = Number(statOf(pid)?.[1] ?? fromPs('ppid', pid))) yield pid;
}

export const pidNamespace = () => fromProc(() => fs.readlinkSync('/proc/self/ns/pid'));

/** A pid from another system, machine or container says nothing about the processes here. */
export function isElsewhere(pidDomain: string | undefined): boolean {
  if (!pidDomain) return false;
  const [system, host] = pidDomain.split(':');
  if (system !== process.platform) return true;
  if (system === 'win32') return host !== undefined && host.toLowerCase() !== os.hostname().toLowerCase();
  return pidDomain.includes(':pid:[') && !pidDomain.endsWith(pidNamespace() ?? '');
}

/** False only where the process is certainly gone, or its pid has passed to another. */
export function isRunning({ pid, startedAt, procStart, pidDomain }: ProcessMark): boolean {
  if (isElsewhere(pidDomain)) return true;
  if (!(Number.isInteger(pid) && pid > 0)) return false;
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (codeOf(error) !== 'EPERM') return false;
  }
  const stat = statOf(pid);
  if (!stat) return true;
  if (stat[0] === 'Z') return false;
  if (procStart) return String(procStart) === stat[19];
  const began = Date.now() - (os.uptime() - Number(stat[19]) / TICKS_PER_SECOND) * 1000;
  return !startedAt || began < startedAt + CLOCK_SLACK_MS;
}
