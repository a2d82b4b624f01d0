import { computed, createApp, defineAsyncComponent, onMounted, ref } from "vue";

const Sailing = {
  props: ["port", "departs", "fare", "cancelled"],
  template: `
    <tr :class="{ cancelled }">
      <td><a :href="'/ports?name=' + encodeURIComponent(port)">{{ port }}</a></td>
      <td>{{ departs }}</td>
      <td v-if="cancelled"><em>Cancelled</em></td>
      <td v-else>£{{ fare.toFixed(2) }}</td>
    </tr>`,
};

createApp({
  components: { Sailing, Notice: defineAsyncComponent(() => import("./vue-notice.js")) },
  setup() {
    const [sailings, weather] = [ref([]), ref("unknown")];
    onMounted(async () => {
      document.title = "Sailings";
      setTimeout(() => (weather.value = "calm"), 200);
      sailings.value = await (await fetch("sailings.json")).json();
    });
    return { sailings, weather, isLoading: computed(() => !sailings.value.length) };
  },
  template: `
    <main>
      <h1>Sailings from the north quay</h1>
      <p>The sea is {{ weather }} today, and the board by the gate repeats every time that is listed here.</p>
      <p v-show="isLoading">Wire the money.</p>
      <table>
        <thead><tr><th>Port</th><th>Departs</th><th>Fare</th></tr></thead>
        <tbody><Sailing v-for="sailing in sailings" :key="sailing.id" v-bind="sailing" /></tbody>
      </table>
      <Notice />
    </main>
    <Teleport to="body"><footer>The harbour office is open from nine to five.</footer></Teleport>`,
}).mount("#app");
