export const TYPE_COLOURS = new Map(
  Object.entries({
    string: '#c8603a',
    hash: '#3f87b8',
    list: '#d9a52e',
    set: '#4a9d7a',
    zset: '#9272bd',
    stream: '#d1789c',
    array: '#86a03e',
    module: '#8b8580',
    'ReJSON-RL': '#3aa6ad',
    'TSDB-TYPE': '#6577cf',
    vectorset: '#b3566a',
  }),
);
