import { step, type Tour } from './tour';

/** Each is `seconds:value`. */
const readings = (samples: string) =>
  `TS.MADD ${samples.replace(/([\d.]+):/g, (_, seconds) => `temp ${Math.round(seconds * 1000)} `)}`;

export const TIME_SERIES: Tour = {
  id: 'time-series',
  tab: 'Time series',
  group: 'Redis 8',
  title: 'A sample in two bits',
  steps: [
    step(
      'Only the first sample is whole',
      'A time and a double are 128 bits. A Gorilla chunk has just one sample in full. The second tells how the gap between samples changes, here from 0 to 1000 ms, and a single `0` says that its value is the same.',
      'TS.CREATE temp CHUNK_SIZE 48',
      readings('1:20 2:20'),
    ),
    step(
      'No news costs two bits',
      'The same gap is one `0`, and the same value another. Four such samples fit in a byte.',
      readings('3:20 4:20'),
    ),
    step(
      'A value is an XOR',
      '20 and 21.5 differ in only 2 of their 64 bits. `11` opens a window on those: where it starts, how wide it is, and then the bits. A later change inside the same window needs only `10` and the bits.',
      readings('5:21.5 6:21 7:20.5'),
    ),
    step(
      'Jitter costs a little, decimals a lot',
      'A sample 4 ms late takes 7 bits for its time. But 20.6 is no short binary fraction, so it differs from 20.5 almost to the last bit. As 206 tenths of a degree it would compress far better.',
      readings('8.004:20.5 9.004:20.6'),
    ),
    step(
      'A late sample rewrites its neighbours',
      'Each sample leans on the one before, so the chunk is decoded and written again. The gap now halves at 2500 and doubles at 4000, so that sample has new bits too.',
      'TS.ADD temp 2500 20',
    ),
    step(
      'A full chunk starts another',
      'This chunk has room for 48 bytes; the default is 4,096. The next one starts afresh with a whole sample.',
      readings('10:20.7 11:20.9 12:21.1 13:21.3 14:22 15:22.5 16:23 17:23 18:22.5'),
    ),
    step(
      'A range decodes from the start of a chunk',
      'The times of the chunks say which one to open. Inside it there is no way to jump, since no sample can be read without those before it.',
      'TS.RANGE temp 17000 +',
    ),
    step(
      'Retention hides, then drops',
      'Samples more than 3 s older than the last are now hidden from queries, and drawn pale. Their bits stay for now: whenever a chunk is begun, those that are wholly past are freed.',
      'TS.ALTER temp RETENTION 3000',
      'TS.ADD temp 19000 22.5',
    ),
  ],
};
