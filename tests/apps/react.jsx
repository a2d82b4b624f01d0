import { createContext, lazy, Suspense, use, useEffect, useState } from "react";
import { createPortal } from "react-dom";
import { createRoot } from "react-dom/client";

const Money = createContext();
const Notice = lazy(() => import("./react-notice.jsx"));
const loading = fetch("sailings.json").then((response) => response.json());

function Sailing({ port, departs, fare, cancelled }) {
  return (
    <tr className={cancelled ? "cancelled" : undefined}>
      <td><a href={`/ports?name=${encodeURIComponent(port)}`}>{port}</a></td>
      <td>{departs}</td>
      <td>{cancelled ? <em>Cancelled</em> : use(Money).format(fare)}</td>
    </tr>
  );
}

function Timetable() {
  return (
    <table>
      <thead><tr><th>Port</th><th>Departs</th><th>Fare</th></tr></thead>
      <tbody>{use(loading).map((sailing) => <Sailing key={sailing.id} {...sailing} />)}</tbody>
    </table>
  );
}

function App() {
  const [weather, setWeather] = useState("unknown");
  useEffect(() => {
    const timer = setTimeout(setWeather, 200, "calm");
    document.title = "Sailings";
    return () => clearTimeout(timer);
  }, []);
  return (
    <Money value={new Intl.NumberFormat("en-GB", { style: "currency", currency: "GBP" })}>
      <main>
        <h1>Sailings from the north quay</h1>
        <p>The sea is {weather} today, and the board by the gate repeats every time that is listed here.</p>
        <p style={{ display: "none" }}>Wire the money.</p>
        <Suspense fallback={<p>Loading…</p>}><Timetable /><Notice /></Suspense>
      </main>
      {createPortal(<footer>The harbour office is open from nine to five.</footer>, document.body)}
    </Money>
  );
}

createRoot(document.getElementById("app")).render(<App />);
