import { Slice } from '@russet/bytes';
import { SettingError, type SettingType, setting } from '../../config/setting';
import type { Database } from '../../data/database';
import { EventClass } from '../../data/events';
import { PubSub } from './pubsub';

export interface NotificationFlags {
  /** `EventClass` bits. */
  classes: number;
  /** Letters of `CHANNEL_LETTERS`: the kinds of channel to publish on. */
  channels: string;
}

const CLASS_LETTERS: Record<string, EventClass> = {
  g: EventClass.Generic,
  $: EventClass.String,
  l: EventClass.List,
  s: EventClass.Set,
  h: EventClass.Hash,
  z: EventClass.SortedSet,
  x: EventClass.Expired,
  e: EventClass.Evicted,
  t: EventClass.Stream,
  d: EventClass.Module,
  a: EventClass.Array,
  n: EventClass.New,
  o: EventClass.Overwritten,
  c: EventClass.TypeChanged,
  m: EventClass.KeyMiss,
};
const CHANNEL_LETTERS = 'KESTIV';
/** What `A` stands for. */
const COMMON_LETTERS = 'g$lshzxetda';

const FLAGS: SettingType<NotificationFlags> = {
  parse(text) {
    let classes = 0;
    for (const letter of text.replaceAll('A', () => COMMON_LETTERS)) {
      if (Object.hasOwn(CLASS_LETTERS, letter)) classes |= CLASS_LETTERS[letter];
      else if (!CHANNEL_LETTERS.includes(letter)) {
        throw new SettingError("Invalid event class character. Use 'Ag$lshzxeKEtmdnocaSTIV'.");
      }
    }
    return { classes, channels: [...CHANNEL_LETTERS].filter((letter) => text.includes(letter)).join('') };
  },
  format({ classes, channels }) {
    const isOn = (letter: string) => channels.includes(letter) || (classes & CLASS_LETTERS[letter]) !== 0;
    const present = (letters: string) => [...letters].filter(isOn).join('');
    return (
      (present(COMMON_LETTERS) === COMMON_LETTERS ? 'A' : present(`${COMMON_LETTERS}noc`)) +
      present('KEmSTIV')
    );
  },
};

export const notifyKeyspaceEvents = setting({
  name: 'notify-keyspace-events',
  type: FLAGS,
  default: { classes: 0, channels: '' },
  summary: 'Which changes to keys are published, in the letters that Redis uses, such as `KEA`.',
  apply(core, { classes, channels }) {
    core.demands.set(FLAGS, { wantedEvents: channels === '' ? 0 : classes });
    core.hooks.keyEvent.listen(publishEvent);
    core.hooks.fieldEvent.listen(publishFieldEvent, /[STIV]/.test(channels));
  },
});

function publishEvent({ core, index }: Database, key: Slice, event: string): void {
  const pubsub = core.peek(PubSub);
  if (!pubsub?.hasSubscribers) return;
  const { channels } = core.config.get(notifyKeyspaceEvents);
  if (channels.includes('K')) {
    pubsub.publish(Slice.fromLatin1(`__keyspace@${index}__:${key.latin1()}`), Slice.fromLatin1(event));
  }
  if (channels.includes('E')) pubsub.publish(Slice.fromLatin1(`__keyevent@${index}__:${event}`), key);
}

function publishFieldEvent(
  { core, index }: Database,
  name: Slice,
  change: { event: string; fields: Slice[] },
): void {
  const pubsub = core.peek(PubSub);
  if (!pubsub?.hasSubscribers) return;
  const { channels } = core.config.get(notifyKeyspaceEvents);
  const publish = (letter: string, kind: string, topic: string, message: string) => {
    if (!channels.includes(letter)) return;
    pubsub.publish(Slice.fromLatin1(`__subkey${kind}@${index}__:${topic}`), Slice.fromLatin1(message));
  };
  const { event } = change;
  const key = name.latin1();
  const fields = change.fields.map((field) => field.latin1());
  const list = fields.map((field) => `${field.length}:${field}`).join(',');
  publish('S', 'space', key, `${event}|${list}`);
  publish('T', 'event', event, `${key.length}:${key}|${list}`);
  // A line feed parts key from field in this channel's name, so a key that holds one would be ambiguous.
  for (const field of key.includes('\n') ? [] : fields) publish('I', 'spaceitem', `${key}\n${field}`, event);
  publish('V', 'spaceevent', `${event}|${key}`, list);
}
