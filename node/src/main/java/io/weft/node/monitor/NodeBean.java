package io.weft.node.monitor;

import io.weft.core.access.UserAccount;
import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.settings.Printable;
import io.weft.node.admin.SnapshotFilter;
import io.weft.node.admin.SnapshotScope;
import io.weft.node.metric.MetricTable;
import io.weft.node.metric.MetricTable.Measure;
import io.weft.node.metric.MetricTables;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import javax.management.Attribute;
import javax.management.AttributeList;
import javax.management.AttributeNotFoundException;
import javax.management.DynamicMBean;
import javax.management.InstanceAlreadyExistsException;
import javax.management.JMException;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanException;
import javax.management.MBeanInfo;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import javax.management.ReflectionException;
import javax.management.openmbean.CompositeDataSupport;
import javax.management.openmbean.CompositeType;
import javax.management.openmbean.OpenDataException;
import javax.management.openmbean.OpenMBeanAttributeInfoSupport;
import javax.management.openmbean.OpenType;
import javax.management.openmbean.SimpleType;
import javax.management.openmbean.TabularData;
import javax.management.openmbean.TabularDataSupport;
import javax.management.openmbean.TabularType;

/**
 * The JMX bean that shows a node's statistics as read-only attributes of open types. Destinations
 * are rows of a table and not beans, so that nothing has to be registered as they come and go. Any
 * thread may call.
 */
final class NodeBean implements DynamicMBean {
  private static final long PATIENCE_MILLIS = 5000;

  private final Map<String, Reading> readings = new LinkedHashMap<>();
  private final List<MBeanAttributeInfo> attributes = new ArrayList<>();
  private final SnapshotSource snapshots;

  private interface Reading {
    Object from(NodeSnapshot snapshot) throws OpenDataException;
  }

  private NodeBean(SnapshotSource snapshots) throws OpenDataException {
    this.snapshots = snapshots;
    addEach(MetricTables.NODE, "");
    addEach(MetricTables.OMITTED, "Omitted");
    addTable(MetricTables.DESTINATIONS);
    addTable(MetricTables.SUBSCRIBERS);
    addTable(MetricTables.CONNECTIONS);
    addTable(MetricTables.REPLICAS);
    addTable(MetricTables.LOCATIONS);
    addTable(MetricTables.PARTITIONS);
    addTable(MetricTables.PARTITION_USAGE);
  }

  /** Registers a node's bean. Closing the result unregisters the bean. */
  static AutoCloseable register(String node, SnapshotSource snapshots) throws IOException {
    MBeanServer server = ManagementFactory.getPlatformMBeanServer();
    try {
      ObjectName name =
          register(
              server, "io.weft:type=Node,name=" + ObjectName.quote(node), new NodeBean(snapshots));
      return () -> server.unregisterMBean(name);
    } catch (JMException e) {
      throw new IOException(Printable.reason(e), e);
    }
  }

  /**
   * Registers the bean, with an instance number if its name is taken. Applications with class
   * loaders of their own can each embed a node of the same name.
   */
  private static ObjectName register(MBeanServer server, String name, NodeBean bean)
      throws JMException {
    String suffix = "";
    for (int instance = 2; ; instance++) {
      try {
        return server.registerMBean(bean, new ObjectName(name + suffix)).getObjectName();
      } catch (InstanceAlreadyExistsException taken) {
        suffix = ",instance=" + instance;
      }
    }
  }

  private <T> void addEach(MetricTable<T> table, String prefix) {
    for (Measure<T> measure : table.measures()) {
      add(
          prefix + capitalized(measure.name()),
          measure.meaning(),
          typeOf(measure),
          snapshot -> measure.value(table.rows().apply(snapshot).get(0)));
    }
  }

  private <T> void addTable(MetricTable<T> table) throws OpenDataException {
    Map<String, OpenType<?>> columns = new LinkedHashMap<>();
    table.labels().forEach(label -> columns.put(label.name(), SimpleType.STRING));
    String[] keys = columns.keySet().toArray(String[]::new);
    table.measures().forEach(measure -> columns.put(measure.name(), typeOf(measure)));
    String[] names = columns.keySet().toArray(String[]::new);
    String[] meanings =
        Stream.concat(Stream.of(keys), table.measures().stream().map(Measure::meaning))
            .toArray(String[]::new);
    String meaning = "A row for each of the node's " + table.name() + ".";
    CompositeType row =
        new CompositeType(
            table.name(), meaning, names, meanings, columns.values().toArray(OpenType<?>[]::new));
    TabularType type = new TabularType(table.name(), meaning, row, keys);
    add(
        capitalized(table.name()) + "Table",
        meaning,
        type,
        snapshot -> fill(type, table.cellsIn(snapshot)));
  }

  private static TabularData fill(TabularType type, List<Map<String, Object>> rows)
      throws OpenDataException {
    TabularData data = new TabularDataSupport(type);
    for (Map<String, Object> row : rows) {
      data.put(new CompositeDataSupport(type.getRowType(), row));
    }
    return data;
  }

  private void add(String name, String meaning, OpenType<?> type, Reading reading) {
    attributes.add(new OpenMBeanAttributeInfoSupport(name, meaning, type, true, false, false));
    readings.put(name, reading);
  }

  private static OpenType<?> typeOf(Measure<?> measure) {
    return measure.isTime() ? SimpleType.DOUBLE : SimpleType.LONG;
  }

  private static String capitalized(String name) {
    return Character.toUpperCase(name.charAt(0)) + name.substring(1);
  }

  private Optional<NodeSnapshot> look() {
    return snapshots
        .look(SnapshotScope.CLUSTER, PATIENCE_MILLIS)
        .map(new SnapshotFilter(UserAccount.TRUSTED, Monitor.MOST_ROWS)::of);
  }

  @Override
  public Object getAttribute(String name) throws AttributeNotFoundException, MBeanException {
    if (!readings.containsKey(name)) {
      throw new AttributeNotFoundException(name);
    }
    List<Attribute> read = getAttributes(new String[] {name}).asList();
    if (read.isEmpty()) {
      throw new MBeanException(new TimeoutException("The node's thread does not answer"));
    }
    return read.get(0).getValue();
  }

  /**
   * Reads the attributes from one snapshot. As JMX requires, those that cannot be read are left
   * out.
   */
  @Override
  public AttributeList getAttributes(String[] names) {
    AttributeList values = new AttributeList();
    NodeSnapshot snapshot = look().orElse(null);
    try {
      for (String name : names) {
        Reading reading = readings.get(name);
        if (reading != null && snapshot != null) {
          values.add(new Attribute(name, reading.from(snapshot)));
        }
      }
    } catch (OpenDataException e) {
      throw new IllegalStateException("A row does not fit its table", e);
    }
    return values;
  }

  @Override
  public void setAttribute(Attribute attribute) throws AttributeNotFoundException {
    throw new AttributeNotFoundException(attribute.getName() + " cannot be set");
  }

  @Override
  public AttributeList setAttributes(AttributeList wanted) {
    return new AttributeList();
  }

  @Override
  public Object invoke(String action, Object[] arguments, String[] signature)
      throws ReflectionException {
    throw new ReflectionException(new NoSuchMethodException(action));
  }

  @Override
  public MBeanInfo getMBeanInfo() {
    return new MBeanInfo(
        getClass().getName(),
        "A Weft node.",
        attributes.toArray(MBeanAttributeInfo[]::new),
        null,
        null,
        null);
  }
}
