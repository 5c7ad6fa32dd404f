import playmesh from 'playmesh/vite';

export default { plugins: [playmesh()] };
