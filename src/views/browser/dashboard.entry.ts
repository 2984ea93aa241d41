// The server draws the pages. This adds the chart, and keeps a page up to date.
import './theme.css';
import './page.css';
import './cards.css';
import './tables.css';
import './routing.css';
import './call-list.css';
import './print.css';
import { drawChart } from './chart.ts';
import { keepLive } from './live.ts';

drawChart();
keepLive(drawChart);
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', drawChart);

// A filter that is not set stays out of the URL.
document.addEventListener('formdata', ({ formData }) => {
  for (const [name, value] of [...formData]) if (value === '') formData.delete(name);
});

// Back may bring the page out of the browser's memory, with its menus as they were last set.
addEventListener('pageshow', ({ persisted }) => {
  if (persisted) document.querySelector<HTMLFormElement>('#filters')?.reset();
});
