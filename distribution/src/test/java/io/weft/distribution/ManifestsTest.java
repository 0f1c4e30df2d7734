package io.weft.distribution;

import static io.weft.distribution.Kustomization.at;
import static io.weft.distribution.Kustomization.items;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The files for Kubernetes and Compose, as far as they can be checked without either. */
class ManifestsTest {
  private static final Map<String, String> API_VERSIONS =
      Map.of(
          "Service", "v1",
          "PersistentVolumeClaim", "v1",
          "StatefulSet", "apps/v1",
          "CronJob", "batch/v1",
          "PodDisruptionBudget", "policy/v1");

  @TempDir Path folder;

  private static Kustomization build(String parts) throws Exception {
    Kustomization built = new Kustomization();
    for (String part : parts.split(" ")) {
      built.add(Installation.get().share("kubernetes/" + part));
    }
    return built;
  }

  private static void validate(JsonObject object) throws ReflectiveOperationException {
    String kind = object.get("kind").getAsString();
    assertThat(object.get("apiVersion").getAsString()).isEqualTo(API_VERSIONS.get(kind));
    Class.forName("io.kubernetes.client.openapi.models.V1" + kind)
        .getMethod("validateJsonElement", JsonElement.class)
        .invoke(null, object);
  }

  private static JsonObject podOf(JsonObject statefulSet) {
    return at(statefulSet, "spec.template.spec").getAsJsonObject();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "node",
        "replicas",
        "node rdma shared-memory backup",
        "replicas rdma shared-memory backup"
      })
  void eachVariantFitsTheSchemaAndHasWhatItRefersTo(String parts) throws Exception {
    Kustomization built = build(parts);
    for (JsonObject object : built.objects) {
      validate(object);
    }

    JsonObject set = built.get("StatefulSet", "weft");
    JsonElement labels = at(set, "spec.template.metadata.labels");
    assertThat(at(set, "spec.selector.matchLabels")).isEqualTo(labels);
    for (String service : List.of("weft", at(set, "spec.serviceName").getAsString())) {
      assertThat(at(built.get("Service", service), "spec.selector")).isEqualTo(labels);
    }
    List<JsonElement> volumes = new ArrayList<>();
    items(podOf(set), "volumes").forEach(volume -> volumes.add(volume.get("name")));
    items(set.getAsJsonObject("spec"), "volumeClaimTemplates")
        .forEach(claim -> volumes.add(at(claim, "metadata.name")));
    JsonObject container = items(podOf(set), "containers").get(0);
    assertThat(items(container, "volumeMounts").stream().map(mount -> mount.get("name")))
        .containsExactlyInAnyOrderElementsOf(volumes);
    assertThat(items(container, "ports").stream().map(port -> port.get("name")))
        .contains(
            at(container, "startupProbe.tcpSocket.port"),
            at(container, "livenessProbe.tcpSocket.port"));
  }

  @Test
  void theSchemaRefusesAMisspeltFieldAndAMissingOne() throws Exception {
    JsonObject set = build("node").get("StatefulSet", "weft");
    JsonObject container = items(podOf(set), "containers").get(0);

    container.getAsJsonObject("readinessProbe").addProperty("periodSecond", 5);
    assertThatThrownBy(() -> validate(set)).rootCause().hasMessageContaining("`periodSecond`");

    container.remove("readinessProbe");
    container.remove("name");
    assertThatThrownBy(() -> validate(set)).rootCause().hasMessageContaining("required field");
  }

  @Test
  void aNodeAcceptsThePodsVariables() throws Exception {
    JsonObject pod = podOf(build("replicas rdma").get("StatefulSet", "weft"));
    Map<String, String> fields = Map.of("metadata.name", "weft-2", "metadata.namespace", "shop");
    Map<String, String> variables = new HashMap<>();
    for (JsonObject variable : items(items(pod, "containers").get(0), "env")) {
      String value =
          variable.has("value")
              ? variable.get("value").getAsString()
              : fields.get(at(variable, "valueFrom.fieldRef.fieldPath").getAsString());
      variables.put(
          variable.get("name").getAsString(),
          Pattern.compile("\\$\\((\\w+)\\)")
              .matcher(value)
              .replaceAll(name -> variables.get(name.group(1))));
    }

    assertThat(settingsOf(variables))
        .contains("name = weft-2", "weft-2.weft-pods.shop.svc:7660", "trustedFabric = true");
  }

  @Test
  void aNodeAcceptsTheComposeFilesVariables() throws Exception {
    Path file = Installation.get().share("container/compose.yaml");
    JsonObject compose = Kustomization.readYaml(file).get(0);
    Map<String, String> variables = new HashMap<>();
    at(compose, "services.weft-c.environment")
        .getAsJsonObject()
        .asMap()
        .forEach((name, value) -> variables.put(name, value.getAsString()));

    String settings = settingsOf(variables);

    assertThat(settings).contains("name = c");
    for (String service : compose.getAsJsonObject("services").keySet()) {
      String name = at(compose, "services." + service + ".environment.WEFT_NAME").getAsString();
      assertThat(settings).contains(name + "=" + service + ":7660");
    }
  }

  /** What {@code weft node --check} prints, with the secrets in place of the mounted folder. */
  private String settingsOf(Map<String, String> variables) throws Exception {
    Installation installation = Installation.get();
    assertThat(variables.put("WEFT_CONFIG", installation.config().toString()))
        .isEqualTo("/etc/weft/weft.conf");
    // With this file, the replicas' names are not looked up in the DNS.
    Files.writeString(folder.resolve("hosts"), "127.0.0.1 localhost\n");
    List<Object> command = new ArrayList<>(List.of("env"));
    command.add("WEFT_JAVA_OPTS=-XX:TieredStopAtLevel=1 -Djdk.net.hosts.file=hosts");
    variables.forEach((name, value) -> command.add(name + "=" + value));
    command.addAll(List.of(installation.weft(), "node", "--check"));

    Shell.Outcome outcome = new Shell(folder).run(command.toArray());

    assertThat(outcome.err()).isEmpty();
    assertThat(outcome.status()).isZero();
    return outcome.out();
  }
}
