R"html(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>tacodca</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="page.css">
<script src="page.js" defer></script>
<main>
  <h1>tacodca</h1>
  <noscript>This page needs JavaScript.</noscript>
  <form id="form" class="card">
    <label>Text
      <textarea id="text" rows="4" dir="auto" required autofocus>Good morning. The gate by the river is open.</textarea>
    </label>
    <div class="row">
      <label>Voice <select id="voice"></select></label>
      <label>Speed <input id="speed" type="number" min="0.25" max="4" step="0.05" value="1" required></label>
      <label id="key-label" hidden>API key <input id="key" type="password" autocomplete="off"></label>
      <button id="speak" title="Ctrl+Enter">Speak</button>
      <button id="stop" type="button" hidden>Stop</button>
    </div>
    <p id="status" role="status"></p>
  </form>
  <div id="player" hidden>
    <audio id="sound" controls aria-label="The speech"></audio>
    <a id="save" download="speech.wav">Save</a>
  </div>
  <div id="sentences"></div>
</main>
<template id="sentence">
  <figure class="card">
    <figcaption dir="auto"></figcaption>
    <div class="plot"><canvas role="img"></canvas><div class="playhead" hidden></div></div>
    <p class="note"></p>
  </figure>
</template>
</html>
)html"
