// The flavour of jelly that each seat gets. Its name is for a player who gives none.

export const FLAVORS = [
  { name: 'Cherry', color: '#ff6584', shade: '#b82e56' },
  { name: 'Blueberry', color: '#58a6ff', shade: '#2759b0' },
  { name: 'Mango', color: '#ffc43d', shade: '#b87400' },
  { name: 'Grape', color: '#bd8bff', shade: '#7141bd' },
  { name: 'Mint', color: '#5fe3d0', shade: '#147d75' },
  { name: 'Peach', color: '#ff9a5c', shade: '#b8501a' },
] as const;
