import {
  command,
  edgeString,
  type Generator,
  integer,
  keyOf,
  maybe,
  mostly,
  oneOf,
  options,
  type Tree,
  text,
  value,
} from '../harness';

const name = mostly(text(1, 5), '', 'two words', 'line\n', '\xff');
const onOff = mostly(oneOf('ON', 'OFF'), 'MAYBE');
const absentId = oneOf(999_999_999, 0, -1, 'x');
const clientType = oneOf('MASTER', 'REPLICA', 'SLAVE', 'PUBSUB', 'NOTHING');

/** HELLO also tells the connection's ID and the server's modules. */
function commonFields(reply: Tree): Tree {
  return Array.isArray(reply)
    ? reply.filter((_, i) => !/^bulk (id|modules)$/.test(String(reply[i - 1])))
    : reply;
}

/** The fields of CLIENT INFO and LIST that do not depend on the process. */
function stableFields(reply: Tree): unknown {
  return String(reply).match(
    /^\w+| (name|flags|db|[ps]?sub|multi|watch|cmd|user|redir|resp|lib-name|lib-ver)=\S*/g,
  );
}

export default {
  rules: [
    command('PING', maybe(value)),
    command('ECHO', value),
    command('SELECT', integer),
    command('RESET').weight(0.3),
    // Redis leaves out the WRONGPASS reply when earlier replies are still unsent, so no login here may fail.
    command('AUTH', maybe('default'), text(1, 3)).intact(),
    command(
      'HELLO',
      maybe(mostly(oneOf(2, 3), 1, 4, 'x'), options(['AUTH', 'default', 'secret'], ['SETNAME', name])),
    )
      .compare(commonFields)
      .intact(),
    command('GET', keyOf('string')),
    command('CLIENT', 'ID').compare('shape'),
    command('CLIENT', 'SETNAME', name),
    command('CLIENT', 'GETNAME'),
    command('CLIENT', 'SETINFO', oneOf('LIB-NAME', 'LIB-VER', 'LIB'), name),
    command('CLIENT', 'INFO').compare(stableFields),
    command('CLIENT', 'LIST', oneOf(['TYPE', clientType], ['ID', absentId]))
      .compare(stableFields)
      .intact(),
    command('CLIENT', oneOf('NO-EVICT', 'NO-TOUCH'), onOff),
    command('CLIENT', 'REPLY', oneOf('ON', 'MAYBE')),
    command('CLIENT', 'UNBLOCK', absentId, maybe(oneOf('TIMEOUT', 'ERROR', 'NOTHING'))),
    command(
      'CLIENT',
      'KILL',
      oneOf(
        '127.0.0.1:1',
        ['ID', absentId],
        ['TYPE', clientType],
        ['ADDR', '127.0.0.1:1'],
        ['USER', 'nobody'],
        ['MAXAGE', oneOf(100_000, 'x')],
      ),
    ),
    command('CLIENT', 'PAUSE', oneOf(-1, 'x'), maybe(oneOf('WRITE', 'NOTHING')))
      .intact()
      .weight(0.3),
    command('CLIENT', 'UNPAUSE'),
    command(oneOf('NOSUCHCOMMAND', ['CLIENT', 'NOTHING'], edgeString), maybe(value, value)),
  ],
} satisfies Generator;
