// All of Russet's waiting. A test runner's fake timers must not reach it, or an engine would stop with them.

import { builtinModule } from '@russet/bytes/internals';
import { inspectDate } from './date';

export type Cancel = () => void;
type Task = () => void;
type Timeout = { unref?(): void };

/** The fakes of @sinonjs/fake-timers, and so of vitest and jest, keep what they replaced on their clock. */
export function unfaked<Host, Name extends keyof Host & string>(host: Host, name: Name): Host[Name] {
  const value = host[name] as Host[Name] & { clock?: Record<string, Host[Name]> };
  return value?.clock?.[`_${name}`] ?? value;
}

interface Source {
  setTimeout(task: Task, milliseconds: number): Timeout;
  clearTimeout(timeout: Timeout): void;
  /** Not in a browser. */
  setImmediate?(task: Task): unknown;
  clearImmediate?(immediate: unknown): void;
}

/** The mocks of node:test keep nothing, but they leave the methods of the scheduler's class alone. */
function behindNodeMocks(): Source {
  const { scheduler } = builtinModule('node:timers/promises') as typeof import('node:timers/promises');
  const { createHook } = builtinModule('node:async_hooks') as typeof import('node:async_hooks');
  type Wait = Timeout & { task?: Task; timeout?: NodeJS.Timeout };
  const start = (task: Task, begin: () => Promise<void>): Wait => {
    const wait: Wait = { task, unref: () => wait.timeout?.unref() };
    begin().then(() => wait.task?.());
    return wait;
  };
  const stop = (wait: Wait) => {
    wait.task = undefined;
    wait.timeout?.close();
  };
  return {
    setTimeout(task, milliseconds) {
      // Only a hook is shown the timer behind the promise.
      let timeout: NodeJS.Timeout | undefined;
      const init = (_id: number, type: string, _cause: number, resource: object) => {
        if (type === 'Timeout') timeout = resource as NodeJS.Timeout;
      };
      const hook = createHook({ init }).enable();
      const wait = start(task, () => Object.getPrototypeOf(scheduler).wait.call(scheduler, milliseconds));
      hook.disable();
      return Object.assign(wait, { timeout });
    },
    clearTimeout: stop,
    setImmediate: (task) => start(task, () => scheduler.yield()),
    clearImmediate: stop,
  };
}

/** Node's module comes first, since jsdom and happy-dom put timers of their own in the globals. */
function findSource(): Source {
  const host = builtinModule<Source>('node:timers') ?? (globalThis as Source);
  const found = {
    setTimeout: unfaked(host, 'setTimeout'),
    clearTimeout: unfaked(host, 'clearTimeout'),
    setImmediate: unfaked(host, 'setImmediate'),
    clearImmediate: unfaked(host, 'clearImmediate'),
  };
  const isNodeMock = (method?: { name: string }) => method?.name.startsWith('bound #');
  return Object.values(found).some(isNodeMock) ? behindNodeMocks() : found;
}

// Taken once, so that fakes that are installed later change nothing.
const { setTimeout, clearTimeout, setImmediate, clearImmediate } = findSource();
const queueMicrotask = unfaked(globalThis, 'queueMicrotask');

function startTimeout(milliseconds: number, task: Task): Timeout {
  return setTimeout(() => {
    inspectDate();
    task();
  }, milliseconds);
}

export const realTimers = {
  /** Once the running code has returned. */
  microtask(task: Task): void {
    queueMicrotask(task);
  },

  /** As soon as waiting input has had a turn. */
  soon(task: Task): Cancel {
    if (setImmediate === undefined) return realTimers.after(0, task);
    const immediate = setImmediate(task);
    return () => clearImmediate?.(immediate);
  },

  after(milliseconds: number, task: Task): Cancel {
    const timeout = startTimeout(milliseconds, task);
    return () => clearTimeout(timeout);
  },

  /** As `after`, but does not keep a process alive. */
  afterUnref(milliseconds: number, task: Task): Cancel {
    const timeout = startTimeout(milliseconds, task);
    timeout.unref?.();
    return () => clearTimeout(timeout);
  },

  /** Does not keep a process alive. */
  every(milliseconds: number, task: Task): Cancel {
    const repeat = () => {
      cancel = realTimers.afterUnref(milliseconds, repeat);
      task();
    };
    let cancel = realTimers.afterUnref(milliseconds, repeat);
    return () => cancel();
  },

  /** Rejects with the signal's reason if that is aborted first. */
  sleep(milliseconds: number, signal?: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const abort = () => {
        cancel();
        reject(signal?.reason);
      };
      const cancel = realTimers.after(milliseconds, () => {
        signal?.removeEventListener('abort', abort);
        resolve();
      });
      signal?.addEventListener('abort', abort, { once: true });
    });
  },
};
