// Sends each file as the plain body of a request, so the server streams it straight to its folder.
export default {
  props: { words: Object, most: Number, multiple: Boolean },
  emits: ["uploaded"],
  data: () => ({ over: false, share: null, error: "" }),
  template: `
    <div class="drop-zone" :class="{ over }" @dragover.prevent="over = true"
         @dragleave="over = false" @drop.prevent="take($event.dataTransfer.files)">
      <label v-if="share === null">
        <input type="file" :multiple="multiple" :aria-label="words.label"
               @change="take($event.target.files); $event.target.value = ''">
        <q-icon name="upload_file" />
        <strong>{{ words.label }}</strong>
        <span v-if="words.hint" class="aside">{{ words.hint }}</span>
      </label>
      <div v-else role="status">
        <strong>{{ words.sending }}</strong>
        <q-linear-progress :value="share" instant-feedback rounded />
        <q-btn no-caps unelevated class="quiet" :label="words.cancel" @click="request.abort()" />
      </div>
      <div v-if="error" class="problem" role="alert">{{ error }}</div>
    </div>`,
  methods: {
    async take(list) {
      const files = [...list].sort((a, b) => a.name.localeCompare(b.name, [], { numeric: true }));
      this.over = false;
      this.error = "";
      if (!files.length || this.share !== null) return;
      if (files.length > 1 && !this.multiple) this.error = this.words.onlyOne;
      if (files.some((file) => file.size > this.most)) this.error = this.words.tooLarge;
      if (this.error) return;
      this.share = 0;
      try {
        const tickets = [];
        for (const file of files) {
          const onShare = (share) => (this.share = (tickets.length + share) / files.length);
          tickets.push(await this.send(file, onShare));
        }
        this.$emit("uploaded", { tickets });
      } catch (error) {
        this.error = error;
      }
      this.share = null;
    },
    send(file, onShare) {
      return new Promise((resolve, reject) => {
        const request = (this.request = new XMLHttpRequest());
        request.open("PUT", `/upload?name=${encodeURIComponent(file.name)}`);
        request.responseType = "json";
        request.upload.onprogress = (event) => onShare(event.loaded / event.total);
        request.onerror = () => reject(this.words.failed);
        request.onabort = () => reject("");
        request.onload = () => (request.status === 200 ? resolve(request.response) : request.onerror());
        request.send(file);
      });
    },
  },
};
