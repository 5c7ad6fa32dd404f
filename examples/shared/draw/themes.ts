// The colours of each landscape.

export interface Theme {
  readonly sky: readonly [top: string, bottom: string];
  readonly hills: readonly [far: string, near: string];
  readonly sun: string;
  readonly cloud: string;
  readonly soil: string;
  readonly pebble: string;
  readonly turf: string;
  readonly flower: string;
  readonly water: string;
  readonly isNight?: true;
}

export const THEMES: readonly Theme[] = [
  {
    sky: ['#7fcdf7', '#e6f8ff'],
    hills: ['#bde6dd', '#9fdcb8'],
    sun: '#fff6c2',
    cloud: '#ffffffcc',
    soil: '#a8714f',
    pebble: '#915d40',
    turf: '#5fc45a',
    flower: '#ffffff',
    water: '#3fa9e6',
  },
  {
    sky: ['#5fd0e0', '#fff5d9'],
    hills: ['#b4e6de', '#8bd6d4'],
    sun: '#fffbe0',
    cloud: '#ffffffcc',
    soil: '#d19a5b',
    pebble: '#bb8448',
    turf: '#fbe09a',
    flower: '#ff8a7a',
    water: '#17b0c9',
  },
  {
    sky: ['#f79a7e', '#ffe9b8'],
    hills: ['#f5c298', '#e8a583'],
    sun: '#fff3cf',
    cloud: '#fff1e0aa',
    soil: '#70464a',
    pebble: '#5d383f',
    turf: '#e8792f',
    flower: '#ffe27a',
    water: '#4d7fb8',
  },
  {
    sky: ['#b3a6f5', '#ffe6f2'],
    hills: ['#e7cdf3', '#d3b8ec'],
    sun: '#fffaf0',
    cloud: '#ffffffbb',
    soil: '#7d63a8',
    pebble: '#6b5295',
    turf: '#7fe3bd',
    flower: '#ff8fbd',
    water: '#6c8fee',
  },
  {
    sky: ['#171a45', '#4d4a96'],
    hills: ['#3b3c82', '#2e306e'],
    sun: '#fdf6d8',
    cloud: '#8f93d833',
    soil: '#666fa6',
    pebble: '#555d93',
    turf: '#eef4ff',
    flower: '#8ff0ff',
    water: '#2a56a8',
    isNight: true,
  },
];
