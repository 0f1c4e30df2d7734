package io.weft.distribution;

import com.google.gson.JsonElement;
import com.google.gson.JsonParser;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;

/** Reads the Grafana dashboard of the archive. */
final class Dashboard {
  private Dashboard() {}

  /** Each panel's queries, as Grafana would send them for the job {@code weft}. */
  static List<String> queries() throws Exception {
    String json = Files.readString(Installation.get().share("monitoring/dashboard.json"));
    List<String> queries = new ArrayList<>();
    for (JsonElement panel :
        JsonParser.parseString(json).getAsJsonObject().getAsJsonArray("panels")) {
      for (JsonElement target : panel.getAsJsonObject().getAsJsonArray("targets")) {
        String query = target.getAsJsonObject().get("expr").getAsString();
        queries.add(query.replace("$job", "weft").replace("$__rate_interval", "5m"));
      }
    }
    return queries;
  }
}
