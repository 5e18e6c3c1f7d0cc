import { Slice } from '@russet/bytes';
import { readDump } from '@russet/rdb';
import { type Client, type ConnectOptions, connect, ServerError } from '@russet/resp/client';
import { anatomyOf, type Subject, storedSubject } from '../anatomy';
import { timeText } from '../anatomy/fields';
import { DEFAULT_THRESHOLDS, readThresholds, type Thresholds } from '../anatomy/headroom';
import type { Anatomy, View } from '../anatomy/model';
import { reaching } from '../common/connection-flags';
import { displayName } from '../common/text';
import { Source } from '../rdb/source';

export interface Inspection extends Anatomy {
  /** Where the limits of `headroom` come from. */
  thresholds: 'server' | 'defaults';
}

/** The page that the view names, or the one that holds what it seeks. */
function examine(subject: Subject, view: View, limits: Thresholds): Anatomy {
  const spot = view.sought && subject.specimen.locate?.(view, { limits });
  const turned = spot
    ? { ...view, from: spot.position, part: spot.part ?? view.part, isAligned: true }
    : view;
  const anatomy = anatomyOf(subject, turned, { limits });
  const { key, type, seeks, parts } = anatomy;
  if (view.sought && !seeks) throw new Error(`${key} is a ${type}, which has only positions: use --from`);
  if (view.sought && !spot) throw new Error(`${key} has no ${seeks} ${displayName(view.sought.view())}`);
  if (view.part !== undefined && !parts?.all.includes(view.part))
    throw new Error(
      `${key} has ${parts ? `the parts ${parts.all.join(' and ')}` : 'no parts to choose from'}`,
    );
  return anatomy;
}

/** The first key of that name, in `db` or else in any database. */
export async function inspectFile(
  path: string,
  db: number | undefined,
  key: Uint8Array,
  view: View,
): Promise<Inspection> {
  const name = Slice.from(key);
  let found: Anatomy | undefined;
  const source = new Source(path, { db: db === undefined ? undefined : [db] });
  await source.readKeys('Searching', (record) => {
    if (!record.key.equals(name)) return;
    source.stop();
    found = examine(storedSubject(name, record.value), view, DEFAULT_THRESHOLDS);
    Object.assign(found.facts, {
      'bytes in the file': record.size,
      offset: record.offset,
      database: record.db,
    });
    if (record.expiresAt !== undefined) found.facts.expires = timeText(Number(record.expiresAt));
  });
  if (!found)
    throw new Error(`${path} has no key ${displayName(key)}${db === undefined ? '' : ` in database ${db}`}`);
  return { ...found, thresholds: 'defaults' };
}

/** Hosted servers and ACLs often allow DUMP and little else. */
function ifAllowed(reply: ReturnType<Client['call']>) {
  return reply.catch((error) => (error instanceof ServerError ? null : Promise.reject(error)));
}

export async function inspectServer(
  options: ConnectOptions,
  key: Uint8Array,
  view: View,
): Promise<Inspection> {
  const client = await reaching(options, connect(options));
  const [payload, encoding, memory, expiry, config] = await Promise.all([
    client.call('DUMP', key),
    ifAllowed(client.call('OBJECT', 'ENCODING', key)),
    ifAllowed(client.call('MEMORY', 'USAGE', key)),
    ifAllowed(client.call('PEXPIRETIME', key)),
    ifAllowed(client.call('CONFIG', 'GET', '*-max-*')),
  ]).finally(() => client.close());
  if (!(payload instanceof Uint8Array))
    throw new Error(`No key ${displayName(key)} in database ${options.db ?? 0}`);

  // Before Redis 7, the settings were named after ziplists.
  const settings = Array.isArray(config)
    ? config.map((word) => String(word).replace('ziplist', 'listpack'))
    : [];
  const limits = readThresholds((name) =>
    settings.includes(name) ? settings[settings.indexOf(name) + 1] : undefined,
  );
  const encodingName = encoding instanceof Uint8Array ? displayName(encoding) : undefined;
  const anatomy = examine(
    storedSubject(Slice.from(key), readDump(payload).value, encodingName),
    view,
    limits,
  );
  if (typeof memory === 'number') anatomy.facts['bytes of memory'] = memory;
  anatomy.facts['bytes dumped'] = payload.length;
  if (typeof expiry === 'number' && expiry > 0) anatomy.facts.expires = timeText(expiry);
  return { ...anatomy, thresholds: settings.length > 0 ? 'server' : 'defaults' };
}
