import { standardTimers, type Timers } from '../saving/timers';

export { nodeDisk } from './disk';

export const nodeTimers: Timers = {
  ...standardTimers,
  soon(task) {
    const immediate = setImmediate(task);
    return () => clearImmediate(immediate);
  },
};
