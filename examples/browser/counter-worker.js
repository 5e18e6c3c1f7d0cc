import { openEngine } from 'russet';

// Not awaited here, or the messages that arrive meanwhile would find no listener.
const opening = openEngine({ dir: 'counter' });

self.onmessage = async ({ data: step }) => {
  try {
    const db = await opening;
    // In a worker, the write is stored when call() returns.
    self.postMessage({ count: db.call('INCRBY', 'count', step) });
  } catch (error) {
    self.postMessage({ error: error.message });
  }
};
