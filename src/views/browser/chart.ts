import {
  BarController,
  BarElement,
  CategoryScale,
  Chart,
  Legend,
  LinearScale,
  type Plugin,
  Tooltip,
} from 'chart.js';

Chart.register(BarController, BarElement, CategoryScale, Legend, LinearScale, Tooltip);

/** What the server puts in the canvas's `data-trend`. */
export interface Trend {
  days: { day: string; calls: number; href: string }[];
  series: { verdict: string; calls: number[] }[];
  /** Where prefixes changed. `at` counts days from the start of the chart. */
  marks: { at: number; text: string }[];
}

let chart: Chart | undefined;

const colour = (name: string) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

const prefixMarks = ({ days, marks }: Trend): Plugin<'bar'> => ({
  id: 'prefixMarks',
  afterDatasetsDraw({ ctx, chartArea: { left, right, width, top, bottom } }) {
    ctx.save();
    ctx.strokeStyle = ctx.fillStyle = colour('collision');
    ctx.font = '600 12px system-ui, sans-serif';
    ctx.lineWidth = 2;
    ctx.setLineDash([5, 4]);
    let freeFrom = 0;
    for (const { at, text } of marks) {
      const x = left + (width * at) / days.length;
      ctx.beginPath();
      ctx.moveTo(x, top - 6);
      ctx.lineTo(x, bottom);
      ctx.stroke();
      const room = ctx.measureText(text).width;
      const start = Math.min(x - room / 2, right - room);
      if (start < freeFrom) continue;
      ctx.fillText(text, start, top - 10);
      freeFrom = start + room + 8;
    }
    ctx.restore();
  },
});

/** Each verdict's share of a day's calls. A bar leads to its calls. */
export function drawChart(): void {
  const hidden = chart?.legend?.legendItems?.filter((item) => item.hidden).map(({ text }) => text);
  chart?.destroy();
  const canvas = document.querySelector('canvas');
  if (!canvas) return;
  const trend: Trend = JSON.parse(canvas.dataset.trend as string);
  const { days, series } = trend;
  Chart.defaults.color = colour('quiet');
  Chart.defaults.font.family = 'system-ui, sans-serif';
  chart = new Chart(canvas, {
    type: 'bar',
    data: {
      labels: days.map(({ day }) => day),
      datasets: series.map(({ verdict, calls }) => ({
        label: verdict,
        hidden: hidden?.includes(verdict),
        data: calls.map((part, at) => part / (days[at]?.calls || 1)),
        backgroundColor: colour(`${verdict}-fill`),
        maxBarThickness: 64,
      })),
    },
    plugins: [prefixMarks(trend)],
    options: {
      animation: false,
      maintainAspectRatio: false,
      layout: { padding: { top: 24 } },
      scales: {
        x: { stacked: true, grid: { display: false }, ticks: { maxRotation: 0, autoSkipPadding: 16 } },
        y: {
          stacked: true,
          // Hiding the undecided in the legend then zooms in on a small rate.
          bounds: 'data',
          title: { display: true, text: 'of all calls' },
          grid: { color: colour('line') },
          ticks: {
            maxTicksLimit: 6,
            format: { style: 'percent', minimumFractionDigits: 0, maximumFractionDigits: 1 },
          },
        },
      },
      plugins: {
        legend: { position: 'bottom', labels: { boxWidth: 10, boxHeight: 10 } },
        tooltip: {
          mode: 'index',
          callbacks: {
            label: ({ dataset, datasetIndex, dataIndex, formattedValue }) =>
              `${series[datasetIndex]?.calls[dataIndex]} ${dataset.label} (${formattedValue})`,
          },
        },
      },
      onHover: (_, bars) => canvas.classList.toggle('over-bar', bars.length > 0),
      onClick(_, [bar]) {
        if (bar) location.assign(`${days[bar.index]?.href}&verdict=${series[bar.datasetIndex]?.verdict}`);
      },
    },
  });
}
