import { RawConnection } from '../../support';
import { essence } from './comparisons';
import { essenceOfPushes, nextReply } from './pushes';
import { contentsCheck, isEncodingCheck, keysOf, planRound } from './round';
import { exactly, type Generator, type Step } from './rules';
import { ShapeCheck } from './shapes';

/** A step, and the essence of Redis's reply to it. */
export interface Exchange extends Step {
  expected: string;
  /** What came between the reply before and this one. */
  pushes: string[];
}

interface Answer {
  reply: string;
  pushes: string[];
}

const HISTORY_SHOWN = Number(process.env.DIFFERENTIAL_HISTORY ?? 15);

/** Russet alone is asked this: it checks every structure and the heap. */
const INVARIANT_CHECK: Exchange[] = [
  { ...exactly('RESET'), expected: '+RESET\r\n', pushes: [] },
  { ...exactly('DEBUG', 'CHECK'), expected: '+OK\r\n', pushes: [] },
];

/** Pipelines the steps. A lost connection, or a reply of an undeclared shape, ends the list with its cause. */
async function play(connection: RawConnection, steps: Step[]): Promise<Answer[]> {
  connection.send(steps.map((step) => step.command));
  const answers: Answer[] = [];
  const shapes = new ShapeCheck();
  try {
    for (const { command, comparison, isExec } of steps) {
      const { reply, pushes } = await nextReply(connection);
      const fault = shapes.faultIn(command, reply.frame);
      if (fault !== undefined) throw new Error(fault);
      answers.push({ reply: essence(reply, comparison, isExec), pushes });
    }
  } catch (error) {
    answers.push({ reply: `(${error})`, pushes: [] });
  }
  return answers;
}

/** Plays a round on Redis, and ends it by reading back each key. */
export async function askRedis(port: number, generator: Generator, seed: number): Promise<Exchange[]> {
  const connection = await RawConnection.open(port);
  const exchanges: Exchange[] = [];
  const ask = async (steps: Step[]) => {
    const answers = await play(connection, steps);
    const replies = answers.map(({ reply }) => reply);
    if (replies.at(-1)?.startsWith('(Error')) {
      throw new Error(
        `Seed ${seed}: Redis failed at ${show(steps[replies.length - 1].command)}: ${replies.at(-1)}`,
      );
    }
    exchanges.push(...steps.map((step, i) => ({ ...step, expected: replies[i], pushes: answers[i].pushes })));
    return replies;
  };
  try {
    await ask(planRound(generator, seed));
    const keys = keysOf(exchanges);
    const types = await ask(keys.map((key) => exactly('TYPE', key)));
    const encodings = await ask(keys.map((key) => exactly('OBJECT', 'ENCODING', key)));
    const checks = keys.map((key, i) => contentsCheck(key, types[i], encodings[i]));
    await ask(checks.filter((check) => generator.dump !== false || check.command[0] !== 'DUMP'));
    // Collects the pushes that follow the last reply.
    await ask([exactly('PING')]);
  } finally {
    connection.close();
  }
  return exchanges;
}

export interface Difference {
  /** The name of the command that is most likely at fault. */
  suspect: string;
  report: string;
}

/** Plays a round on Russet. Only the first difference counts, as later ones may follow from it. */
export async function findDifference(port: number, exchanges: Exchange[]): Promise<Difference | undefined> {
  const round = [...exchanges, ...INVARIANT_CHECK];
  const connection = await RawConnection.open(port);
  const answers = await play(connection, round);
  connection.close();
  const pushesAt = (list: { pushes: string[] }[], i: number) =>
    i === 0 ? '' : essenceOfPushes(list[i].pushes, round[i - 1].command, round[i - 1].expected);
  const wrong = round.findIndex(
    ({ expected }, i) => expected !== answers[i].reply || pushesAt(round, i) !== pushesAt(answers, i),
  );
  if (wrong < 0) return undefined;
  const [wanted, heard] = [pushesAt(round, wrong), pushesAt(answers, wrong)];
  // Pushes mostly follow the reply of the command that caused them.
  const at = wanted === heard ? wrong : wrong - 1;
  const failed = round[at];
  const cause = failed.isExec ? round[at - 1] : failed;
  const keys = keysOf([cause]);
  const before = round.slice(0, at).filter((step) => !isEncodingCheck(step));
  const related = before.filter(
    (step) => keys.length === 0 || step.command.some((word) => keys.includes(word)),
  );
  const lines = [
    ...before.filter((step) => /^(CONFIG|HELLO)$/.test(step.command[0])).map((step) => show(step.command)),
    ...(related.length > HISTORY_SHOWN ? [`(${related.length - HISTORY_SHOWN} earlier commands)`] : []),
    ...related.slice(-HISTORY_SHOWN).map((step) => `${show(step.command)}  ->  ${show([step.expected], 60)}`),
    show(failed.command),
    ...(wanted === heard
      ? contrast(failed.expected, answers[at].reply)
      : [`  Pushes after ${show([failed.expected], 60)}:`, ...contrast(wanted, heard)]),
  ];
  const suspect = (isEncodingCheck(cause) && wanted === heard && related.at(-1)) || cause;
  return { suspect: suspect.command[0].toUpperCase(), report: lines.join('\n') };
}

/** Both replies, from a little before the place where they part. */
function contrast(expected: string, actual: string): string[] {
  let same = 0;
  while (expected[same] === actual[same]) same++;
  const from = same < 200 ? 0 : same - 80;
  const excerpt = (reply: string) => `${from ? `from byte ${from}: ` : ''}${show([reply.slice(from)], 400)}`;
  return [`  Redis:  ${excerpt(expected)}`, `  Russet: ${excerpt(actual)}`];
}

/** In redis-cli's quoting, so that a line can be pasted. */
function show(words: string[], limit = 320): string {
  const escapes: Record<string, string> = { '\r': '\\r', '\n': '\\n', '"': '\\"', '\\': '\\\\' };
  const escaped = (byte: string) => escapes[byte] ?? `\\x${byte.charCodeAt(0).toString(16).padStart(2, '0')}`;
  const quoted = (word: string) =>
    /^[!#-&(-[\]-~]+$/.test(word) ? word : `"${word.replace(/[^ -~]|["\\]/g, escaped)}"`;
  return words.map((word) => quoted(word.length > limit ? `${word.slice(0, limit)}...` : word)).join(' ');
}
