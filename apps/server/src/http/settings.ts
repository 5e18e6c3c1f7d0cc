import {
  INT_MAX,
  integer,
  memory,
  SettingError,
  type SettingType,
  setting,
  TEXT,
} from '@russet/keyspace/host';
import { DEFAULT_LIMITS, digestOf, isToken, TOKEN_RULE } from '@russet/upstash/host';

export const httpPort = setting({
  name: 'http-port',
  type: integer(0, 65535),
  default: 0,
  access: 'startup',
  summary: "The port for Upstash's REST protocol; 0 is none. It needs `http-token`.",
});

/** As with an ACL password, CONFIG GET and CONFIG REWRITE give only the hash. */
const TOKEN: SettingType<string> = {
  parse(text) {
    if (text === '' || isToken(text) || /^#[\da-f]{64}$/.test(text)) return text;
    throw new SettingError(`a token has ${TOKEN_RULE}, or is # and its SHA-256 in lower case`);
  },
  format: (token) => (isToken(token) ? `#${digestOf(token)}` : token),
};

export const httpToken = setting({
  name: 'http-token',
  type: TOKEN,
  default: '',
  access: 'startup',
  secret: true,
  summary: 'What each HTTP request must present, or `#` and its SHA-256. Only the latter is ever shown.',
});

export const httpUser = setting({
  name: 'http-user',
  type: TEXT,
  default: 'default',
  access: 'startup',
  summary: 'The ACL user that HTTP requests run as.',
});

export const httpMaxBodySize = setting({
  name: 'http-max-body-size',
  type: memory(1, 256 * 1024 * 1024),
  default: DEFAULT_LIMITS.maxBodySize,
  access: 'startup',
  summary: 'The largest body of an HTTP request.',
});

export const httpTimeout = setting({
  name: 'http-timeout',
  type: integer(1, Math.floor(INT_MAX / 2000)),
  default: DEFAULT_LIMITS.timeout / 1000,
  access: 'startup',
  summary: 'Seconds for an HTTP request to arrive and run, and for which its response may go unread.',
});
