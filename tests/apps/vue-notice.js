import { h } from "vue";

export default () => h("p", { innerHTML: "Bicycles travel <b>free</b> on every crossing &ndash; tandems too." });
