import { startServer } from '@russet/server';
import { expect, onTestFinished, test } from 'vitest';
import { RawConnection } from '../support';
import cases from './fixtures/cases.json';

// Sequences that other Redis look-alikes got wrong, with Redis's raw replies. A null reply is not compared.
test.for(cases)('$name', async ({ commands, replies }) => {
  const server = await startServer();
  onTestFinished(() => server.close());
  const connection = await RawConnection.open(server.port);
  const received = [];
  for (const command of commands) received.push(await connection.call(...command));
  expect(received).toEqual(replies.map((reply) => reply ?? expect.any(String)));
});
