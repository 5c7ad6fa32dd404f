// The page that shows a game several times. Each frame has an origin of its own, and so its own player and storage.

export const MAX_PLAYERS = 16;

export function playersPage(wanted: number, base: string): string {
  const count = Math.max(1, Math.min(MAX_PLAYERS, Math.floor(wanted)));
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>${count} players</title>
<style>
  body { display: grid; grid: auto-flow 1fr / repeat(${Math.ceil(Math.sqrt(count))}, 1fr); height: 100vh; margin: 0; background: #14121f; }
  iframe { width: 100%; height: 100%; box-sizing: border-box; border: 3px solid #14121f; background: white; }
  iframe.active { border-color: #ffc94d; }
</style>
<body>
<script>
  for (let player = 1; player <= ${count}; player++) {
    const frame = document.body.appendChild(document.createElement('iframe'));
    frame.title = 'Player ' + player;
    frame.allow = 'gamepad; microphone; camera; autoplay';
    frame.src = location.protocol + '//player' + player + '.localhost:' + location.port + ${JSON.stringify(base)} + location.search;
  }
  // A page is not told when the focus moves between frames.
  setInterval(() => document.querySelectorAll('iframe').forEach((frame) => frame.classList.toggle('active', frame === document.activeElement)), 100);
</script>
</html>
`;
}
