interface Timers {
  setTimeout(task: () => void, milliseconds: number): object;
  clearTimeout(timeout: object): void;
}

const REFUSED = {};

/** workerd refuses a timer outside a request. ../workerd.ts makes up for those that are lost so. */
export function workerdTimers(host: Timers): Timers {
  return {
    setTimeout(task, milliseconds) {
      try {
        return host.setTimeout(task, milliseconds);
      } catch {
        return REFUSED;
      }
    },
    clearTimeout(timeout) {
      if (timeout !== REFUSED) host.clearTimeout(timeout);
    },
  };
}
