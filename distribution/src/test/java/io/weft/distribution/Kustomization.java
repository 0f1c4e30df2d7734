package io.weft.distribution;

import com.google.gson.Gson;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;

/**
 * Builds Kubernetes objects from folders, with the little of Kustomize that the archive uses:
 * resources, and patches whose lists are merged by name.
 */
final class Kustomization {
  final List<JsonObject> objects = new ArrayList<>();

  static List<JsonObject> readYaml(Path file) throws IOException {
    LoaderOptions strict = new LoaderOptions();
    strict.setAllowDuplicateKeys(false);
    List<JsonObject> documents = new ArrayList<>();
    for (Object document : new Yaml(strict).loadAll(Files.readString(file))) {
      documents.add(new Gson().toJsonTree(document).getAsJsonObject());
    }
    return documents;
  }

  /** A member that is a list of objects, or nothing if it is absent. */
  static List<JsonObject> items(JsonObject parent, String member) {
    return parent.has(member)
        ? parent.getAsJsonArray(member).asList().stream().map(JsonElement::getAsJsonObject).toList()
        : List.of();
  }

  static JsonElement at(JsonElement root, String path) {
    JsonElement found = root;
    for (String member : path.split("\\.")) {
      found = found.getAsJsonObject().get(member);
    }
    return found;
  }

  Kustomization add(Path folder) throws IOException {
    JsonObject index = readYaml(folder.resolve("kustomization.yaml")).get(0);
    if (index.has("resources")) {
      for (JsonElement resource : index.getAsJsonArray("resources")) {
        Path path = folder.resolve(resource.getAsString());
        if (Files.isDirectory(path)) {
          add(path);
        } else {
          objects.addAll(readYaml(path));
        }
      }
    }
    for (JsonObject entry : items(index, "patches")) {
      for (JsonObject patch : readYaml(folder.resolve(entry.get("path").getAsString()))) {
        merge(
            get(at(patch, "kind").getAsString(), at(patch, "metadata.name").getAsString()), patch);
      }
    }
    return this;
  }

  JsonObject get(String kind, String name) {
    return objects.stream()
        .filter(object -> at(object, "kind").getAsString().equals(kind))
        .filter(object -> at(object, "metadata.name").getAsString().equals(name))
        .findAny()
        .orElseThrow(() -> new AssertionError("There is no " + kind + " " + name));
  }

  private static void merge(JsonObject target, JsonObject patch) {
    for (String member : patch.keySet()) {
      JsonElement old = target.get(member);
      if (old instanceof JsonObject object) {
        merge(object, patch.getAsJsonObject(member));
      } else if (old instanceof JsonArray list) {
        for (JsonObject item : items(patch, member)) {
          items(target, member).stream()
              .filter(each -> each.get("name").equals(item.get("name")))
              .findAny()
              .ifPresentOrElse(same -> merge(same, item), () -> list.add(item));
        }
      } else {
        target.add(member, patch.get(member));
      }
    }
  }
}
