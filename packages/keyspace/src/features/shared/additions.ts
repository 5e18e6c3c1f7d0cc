import type { Slice } from '@russet/bytes';
import { quoted } from '../../arguments';
import type { Addition, NamedArguments } from '../../catalog/additions';
import { failure } from '../../errors';
import type { Version } from '../../version';

/** Of a command that waits, which a script could not call before. */
export function callableFromScripts(since: Version): Addition {
  return {
    since,
    isUsed: (_args, _named, client) => client.kind === 'script',
    refusal: () => failure('This Redis command is not allowed from script'),
  };
}

export const BLOCK_IN_SCRIPTS: Addition = {
  since: '7.4.0',
  isUsed: (_, named, client) => client.kind === 'script' && named.has('BLOCK'),
  refusal: ([name]) => failure(`${quoted(name)} command is not allowed with BLOCK option from scripts`),
};

export const READ_BUDGETS: Addition = { since: '8.10.0', options: 'MAXCOUNT MAXSIZE' };

/** The ID `+` of XREAD. The IDs are the second half of what follows STREAMS. */
export const LAST_ENTRY_ID: Addition = {
  since: '7.4.0',
  isUsed(args, named) {
    const streams = following('STREAMS', args, named);
    return streams.slice(streams.length / 2).some((id) => id.is('+'));
  },
  refusal: () => failure('Invalid stream ID specified as stream command argument'),
};

/** Of a command with `FIELDS numfields ...`, which had to come last. Each field takes `width` arguments. */
export function optionsAfterFields(width: 1 | 2): Addition {
  return {
    since: '8.4.0',
    isUsed(args, named) {
      const [count, ...rest] = following('FIELDS', args, named);
      const stated = Number(count?.latin1());
      return stated > 0 && rest.length > stated * width;
    },
    refusal: () => failure('The `numfields` parameter must match the number of arguments'),
  };
}

function following(option: string, args: Slice[], named: NamedArguments): Slice[] {
  const word = named.get(option);
  return word === undefined ? [] : args.slice(args.indexOf(word) + 1);
}
