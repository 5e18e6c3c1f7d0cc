import { Worker } from 'node:worker_threads';

const PATIENCE_MS = 30_000;
const [PENDING, SILENT, LISTENING] = [0, 1, 2];

/** Any failure but these two, such as a full queue, may come from a process that is alive. */
const PROGRAM = `
  const { paths, verdict } = require('node:worker_threads').workerData;
  const isListening = (path) =>
    new Promise((resolve) => {
      const socket = require('node:net').connect(path, () => resolve(Boolean(socket.destroy())));
      socket.on('error', ({ code }) => resolve(code !== 'ECONNREFUSED' && code !== 'ENOENT'));
    });
  Promise.all(paths.map(isListening)).then((answers) => {
    Atomics.store(verdict, 0, answers.includes(true) ? ${LISTENING} : ${SILENT});
    Atomics.notify(verdict, 0);
  });`;

/** Tries Unix sockets before it returns. Node connects only asynchronously, so that takes another thread. */
export function isAnyListening(paths: string[]): boolean {
  const verdict = new Int32Array(new SharedArrayBuffer(4));
  const worker = new Worker(PROGRAM, { eval: true, workerData: { paths, verdict }, execArgv: [], env: {} });
  worker.on('error', () => {}).unref();
  if (Atomics.wait(verdict, 0, PENDING, PATIENCE_MS) === 'timed-out')
    throw new Error('Cannot tell whether another server is using the folder');
  return verdict[0] === LISTENING;
}
