package org.jbtl.btl.internal.wiring;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jbtl.bootstrap.Bootstrap;
import org.jbtl.btl.internal.Blobs;

/** An exchange in which each rank contributes one value for each of its modules. */
abstract class Modex<T> implements Blobs.Reader<Map<String, T>> {
  static List<Map<String, ModuleAddress>> ofAddresses(
      Bootstrap bootstrap, boolean lazily, Map<String, ModuleAddress> mine) {
    return new Modex<ModuleAddress>() {
      @Override
      void writeValue(DataOutputStream out, ModuleAddress offer) throws IOException {
        offer.write(out);
      }

      @Override
      ModuleAddress readValue(DataInputStream in) throws IOException {
        return ModuleAddress.read(in);
      }
    }.exchange(bootstrap, lazily, mine);
  }

  static List<Map<String, BitSet>> ofRanks(
      Bootstrap bootstrap, boolean lazily, Map<String, BitSet> mine) {
    return new Modex<BitSet>() {
      @Override
      void writeValue(DataOutputStream out, BitSet ranks) throws IOException {
        Blobs.writeBytes(out, ranks.toByteArray());
      }

      @Override
      BitSet readValue(DataInputStream in) throws IOException {
        return BitSet.valueOf(Blobs.readBytes(in));
      }
    }.exchange(bootstrap, lazily, mine);
  }

  static List<Map<String, String>> ofReasons(Bootstrap bootstrap, Map<String, String> mine) {
    return new Modex<String>() {
      @Override
      void writeValue(DataOutputStream out, String reason) throws IOException {
        out.writeUTF(Rejections.shorten(reason));
      }

      @Override
      String readValue(DataInputStream in) throws IOException {
        return in.readUTF();
      }
    }.exchange(bootstrap, false, mine);
  }

  abstract void writeValue(DataOutputStream out, T value) throws IOException;

  abstract T readValue(DataInputStream in) throws IOException;

  @Override
  public final Map<String, T> read(DataInputStream in) throws IOException {
    Map<String, T> values = new LinkedHashMap<>();
    while (in.available() > 0) {
      values.put(in.readUTF(), readValue(in));
    }
    return values;
  }

  final List<Map<String, T>> exchange(Bootstrap bootstrap, boolean lazily, Map<String, T> mine) {
    Blobs.Writer writer = new Blobs.Writer() { // a lambda would lengthen every rank's start
          @Override
          public void write(DataOutputStream out) throws IOException {
            for (Map.Entry<String, T> entry : mine.entrySet()) {
              out.writeUTF(entry.getKey());
              writeValue(out, entry.getValue());
            }
          }
        };
    if (lazily) {
      List<byte[]> blobs = bootstrap.publish(Blobs.write(writer));
      return new AbstractList<>() {
        @Override
        public Map<String, T> get(int rank) {
          return Blobs.read(blobs.get(rank), 0, Modex.this);
        }

        @Override
        public int size() {
          return blobs.size();
        }
      };
    }
    List<Map<String, T>> all = new ArrayList<>();
    for (byte[] blob : bootstrap.allGather(Blobs.write(writer))) {
      all.add(Blobs.read(blob, 0, this));
    }
    return all;
  }
}
