package io.weft.node.journal;

import io.weft.node.turn.Host;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * One read of journal entries. Their locations are looked up on the node's thread, and a job then
 * reads them from the files.
 */
final class EntryRead implements Host.Job<List<byte[]>> {
  private static final int LARGEST_GAP = 8 << 10;
  private static final int LARGEST_SPAN = 256 << 10;

  private record Place(long id, String file, int offset, int size) {
    int end() {
      return offset + size;
    }
  }

  private final Disk disk;
  private final long identity;
  private final List<Place> places = new ArrayList<>();
  private final List<byte[]> entries = new ArrayList<>();
  private byte[] span = new byte[RecordLayout.HEADER];

  EntryRead(Disk disk, SegmentCatalog catalog, long[] ids, int maxBytes) {
    this.disk = disk;
    this.identity = catalog.identity;
    long bytes = 0;
    for (int i = 0; i < ids.length && (i == 0 || bytes < maxBytes); i++) {
      Segment segment = catalog.segmentOf(ids[i]);
      int slot = segment.slotOf(ids[i]);
      if (slot < 0 || (i > 0 && ids[i] < ids[i - 1])) {
        throw new IllegalArgumentException("Id " + ids[i] + " is not held, synced and in order.");
      }
      places.add(new Place(ids[i], segment.name, segment.offset(slot), segment.size(slot)));
      bytes += segment.size(slot) - RecordLayout.HEADER;
    }
  }

  @Override
  public List<byte[]> run() throws IOException {
    while (entries.size() < places.size()) {
      String name = places.get(entries.size()).file();
      try (Disk.Handle file = disk.open(name)) {
        while (isIn(entries.size(), name)) {
          readNeighbours(file);
        }
      } catch (IOException e) {
        IndexWriter.discard(disk, name);
        throw e;
      } catch (OutOfMemoryError e) {
        // The caller can free memory, and then asks for the rest.
        break;
      }
    }
    return entries;
  }

  private boolean isIn(int index, String file) {
    return index < places.size() && places.get(index).file().equals(file);
  }

  private void readNeighbours(Disk.Handle file) throws IOException {
    Place first = places.get(entries.size());
    if (first.size() > LARGEST_SPAN) {
      byte[] entry = new byte[first.size() - RecordLayout.HEADER];
      file.read(first.offset(), span, 0, RecordLayout.HEADER);
      file.read((long) first.offset() + RecordLayout.HEADER, entry, 0, entry.length);
      accept(first, 0, entry);
      return;
    }
    int last = entries.size();
    while (isIn(last + 1, first.file())
        && places.get(last + 1).offset() - places.get(last).end() <= LARGEST_GAP
        && places.get(last + 1).end() - first.offset() <= LARGEST_SPAN) {
      last++;
    }
    int length = places.get(last).end() - first.offset();
    if (length > span.length) {
      span = new byte[length];
    }
    file.read(first.offset(), span, 0, length);
    for (Place place : places.subList(entries.size(), last + 1)) {
      int at = place.offset() - first.offset();
      accept(place, at, Arrays.copyOfRange(span, at + RecordLayout.HEADER, at + place.size()));
    }
  }

  private void accept(Place place, int headerAt, byte[] entry) throws DamageException {
    long hold = place.id() - RecordLayout.id(span, headerAt);
    if (!RecordLayout.isHeaderWhole(span, headerAt, identity)
        || hold < 0
        || hold >= RecordLayout.holds(span, headerAt)
        || RecordLayout.length(span, headerAt) != entry.length
        || !RecordLayout.isBodyWhole(span, headerAt, entry, 0)) {
      throw new DamageException(
          disk, place.file(), place.offset(), "entry " + place.id() + " has a wrong checksum");
    }
    entries.add(entry);
  }
}
