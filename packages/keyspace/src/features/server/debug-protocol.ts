import type { ReplyWriter } from '@russet/resp';
import type { DebugSpec } from '../../catalog/catalog';
import { failure } from '../../errors';
import type { Client } from '../../runtime/client';

function countToThree(reply: ReplyWriter, after?: (n: number) => void): void {
  for (let n = 0; n < 3; n++) {
    reply.integer(n);
    after?.(n);
  }
}

/** Client libraries test their decoders on these, so they are Redis's samples. */
const SAMPLES: Record<string, (reply: ReplyWriter, client: Client) => void> = {
  string: (reply) => reply.text('Hello World'),
  integer: (reply) => reply.integer(12345),
  double: (reply) => reply.doubleText('3.141'),
  bignum: (reply) => reply.bigNumber('1234567999999999999999999999999999999'),
  null: (reply) => reply.null(),
  array(reply) {
    reply.array(3);
    countToThree(reply);
  },
  set(reply) {
    reply.set(3);
    countToThree(reply);
  },
  map(reply) {
    reply.map(3);
    countToThree(reply, (n) => reply.boolean(n === 1));
  },
  attrib(reply) {
    if (reply.protocol === 3) {
      reply.attribute(1);
      reply.text('key-popularity');
      reply.array(2);
      reply.text('key:123');
      reply.integer(90);
    }
    reply.text('Some real reply following the attribute');
  },
  push(reply, client) {
    if (reply.protocol === 2) throw failure('RESP2 is not supported by this command');
    reply.text('Some real reply following the push reply');
    const push = client.pushWriter();
    push.push(2);
    push.text('server-cpu-usage');
    push.integer(42);
  },
  verbatim: (reply) => reply.verbatim('This is a verbatim\nstring'),
  true: (reply) => reply.boolean(true),
  false: (reply) => reply.boolean(false),
};

export const debugProtocol: DebugSpec = {
  name: 'protocol',
  arity: 3,
  syntax: 'type',
  summary: 'Replies with a sample of a RESP3 type.',
  run(client, args) {
    const names = Object.keys(SAMPLES);
    const name = names.find((each) => args[2].is(each));
    if (name === undefined)
      throw failure(`Wrong protocol type name. Please use one of the following: ${names.join('|')}`);
    SAMPLES[name](client.reply, client);
  },
};
