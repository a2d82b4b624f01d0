// QuickJS has no Intl. This much keeps pages running with the right values, in one fixed format for every locale.

import { extend } from "./host.js";

const CURRENCY_SIGNS = { EUR: "€", GBP: "£", INR: "₹", JPY: "¥", USD: "$" };

function numberFormat({ style, currency, minimumFractionDigits, maximumFractionDigits, useGrouping = true }) {
  const [usualLeast, usualMost] = { currency: currency === "JPY" ? [0, 0] : [2, 2], percent: [0, 0] }[style] ?? [0, 3];
  const least = minimumFractionDigits ?? Math.min(usualLeast, maximumFractionDigits ?? usualLeast);
  const most = maximumFractionDigits ?? Math.max(usualMost, least);
  const prefix = style === "currency" ? (CURRENCY_SIGNS[currency] ?? `${currency}\u00a0`) : "";
  const [scale, suffix] = style === "percent" ? [100, "%"] : [1, ""];
  const format = (value) => {
    const [whole, decimals = ""] = Math.abs(Number(value) * scale).toFixed(most).split(".");
    const fraction = decimals.replace(/0+$/, "").padEnd(least, "0");
    const grouped = useGrouping ? whole.replace(/\B(?=(\d{3})+$)/g, ",") : whole;
    return `${value < 0 ? "-" : ""}${prefix}${grouped}${fraction && "."}${fraction}${suffix}`;
  };
  return { format };
}

/** Dates are written as in ISO 8601, in UTC, which cannot be misread as another locale's order. */
function dateTimeFormat({ hour, timeStyle, day, month, year, dateStyle }) {
  const hasTime = hour || timeStyle;
  const hasDate = !hasTime || day || month || year || dateStyle;
  const format = (date = Date.now()) => {
    const [calendar, clock] = new Date(date).toISOString().split("T");
    return [hasDate && calendar, hasTime && `${clock.slice(0, 5)} UTC`].filter(Boolean).join(" ");
  };
  return { format };
}

function service(methods) {
  function Service(_locales, options = {}) {
    return { ...methods(options), resolvedOptions: () => ({ locale: "en-US", timeZone: "UTC" }) };
  }
  return Object.assign(Service, { supportedLocalesOf: (locales = []) => [locales].flat() });
}

export const Intl = {
  Collator: service(() => ({ compare: (one, other) => String(one).toLowerCase().localeCompare(String(other).toLowerCase()) })),
  DateTimeFormat: service(dateTimeFormat),
  ListFormat: service(() => ({ format: (items) => [...items].join(", ") })),
  NumberFormat: service(numberFormat),
  PluralRules: service(() => ({ select: (count) => (count === 1 ? "one" : "other") })),
  RelativeTimeFormat: service(() => ({
    format(count, unit) {
      const span = `${Math.abs(count)} ${unit.replace(/s$/, "")}${Math.abs(count) === 1 ? "" : "s"}`;
      return count < 0 ? `${span} ago` : `in ${span}`;
    },
  })),
  getCanonicalLocales: (locales = []) => [locales].flat(),
};

extend(Number.prototype, {
  toLocaleString(_locales, options = {}) {
    return numberFormat(options).format(this);
  },
});
