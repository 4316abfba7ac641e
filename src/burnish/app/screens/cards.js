// One component for the whole list, so that a decision changes a few nodes and focus stays put.
export default {
  props: { state: Object },
  emits: ["tab", "more", "choose", "decide", "all"],
  template: `
    <div class="groups">
      <div class="segments" role="tablist">
        <button v-for="[tab, title, count] in state.tabs" :key="tab" role="tab"
                :aria-selected="tab === state.tab" @click="$emit('tab', tab)">
          {{ title }} <span class="key" :class="tab">{{ count }}</span>
        </button>
      </div>
      <div class="aside">{{ state.hint }}</div>
      <q-btn v-if="state.all" no-caps unelevated class="plain small" icon="done_all"
             :label="state.all" @click="$emit('all')" />
      <div v-for="card in state.cards" :key="card.id" class="group"
           :class="{ chosen: card.id === state.chosen, rejected: card.applied === false }">
        <component :is="card.records.length ? 'div' : 'button'" class="about" :title="card.rule" @click="$emit('choose', card.id)">
          <span class="line"><b class="grow">{{ card.title }}</b><span class="aside">{{ card.count }}</span></span>
          <span v-if="card.before" class="values">
            <span class="before">{{ card.before }}</span>
            <template v-if="card.after"><q-icon name="arrow_forward" /><span class="after">{{ card.after }}</span></template>
          </span>
          <span v-if="card.why" class="aside why">{{ card.why }}</span>
        </component>
        <div v-if="card.records.length" class="records">
          <table>
            <tr v-for="[name, ...cells] in card.records" :class="{ differs: new Set(cells.filter(Boolean)).size > 1 }">
              <th scope="row">{{ name }}</th><td v-for="cell in cells">{{ cell }}</td>
            </tr>
          </table>
        </div>
        <div class="line">
          <button v-for="[applied, label] in card.choices" :key="label" class="choice" :class="applied ? 'yes' : 'no'"
                  :aria-pressed="card.applied === applied" @click="$emit('decide', { id: card.id, applied })">
            <q-icon v-if="card.applied === applied" :name="applied ? 'check' : 'close'" />{{ label }}
          </button>
        </div>
      </div>
      <q-btn v-if="state.more" no-caps unelevated class="quiet" :label="state.more" @click="$emit('more')" />
    </div>`,
};
