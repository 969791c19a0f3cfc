package org.jbtl.mca;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The one declaration of a setting: name, type, default, range and help. Immutable; {@link
 * Parameters} holds the values.
 *
 * @param <T> the type of the value
 */
public abstract class Parameter<T> {
  private static final String SIZE_SUFFIXES = "kmgt";

  private final String name;
  private final T defaultValue;
  private final String help;

  private Parameter(String name, T defaultValue, String help) {
    this.name = name;
    this.defaultValue = defaultValue;
    this.help = help;
  }

  /** Declares a whole number from {@code min} to {@code max}. */
  public static Parameter<Integer> integer(
      String name, int defaultValue, int min, int max, String help) {
    return new Parameter<>(name, defaultValue, help) {
      @Override
      public String allowed() {
        return "a whole number from " + min + " to " + max;
      }

      @Override
      @Nullable Integer parse(String text) {
        int value = Integer.parseInt(text);
        return value >= min && value <= max ? value : null;
      }
    };
  }

  /** Declares a number of bytes, written plainly or with k, m, g or t for powers of 1024. */
  public static Parameter<Long> size(
      String name, long defaultValue, long min, long max, String help) {
    return new Parameter<>(name, defaultValue, help) {
      @Override
      public String allowed() {
        return "a size from " + format(min) + " to " + format(max);
      }

      @Override
      public String format(Long value) {
        int power = value == 0 ? 0 : Math.min(4, Long.numberOfTrailingZeros(value) / 10);
        return power == 0
            ? value.toString()
            : Long.toString(value >> (10 * power)) + SIZE_SUFFIXES.charAt(power - 1);
      }

      @Override
      @Nullable Long parse(String text) {
        String bare = text.toLowerCase(Locale.ROOT).replaceFirst("(?<=[kmgt])ib$|b$", "");
        int power = bare.isEmpty() ? 0 : SIZE_SUFFIXES.indexOf(bare.charAt(bare.length() - 1)) + 1;
        long number = Long.parseLong(bare.substring(0, bare.length() - Math.min(power, 1)).strip());
        long value = Math.multiplyExact(number, 1L << (10 * power));
        return value >= min && value <= max ? value : null;
      }
    };
  }

  /** Declares a time, written in seconds, such as {@code 30} or {@code 0.5}; at most a year. */
  public static Parameter<Duration> seconds(String name, Duration defaultValue, String help) {
    return new Parameter<>(name, defaultValue, help) {
      @Override
      public String allowed() {
        return "seconds, from 0 to 31536000";
      }

      @Override
      public String format(Duration value) {
        return BigDecimal.valueOf(value.toMillis(), 3).stripTrailingZeros().toPlainString();
      }

      @Override
      @Nullable Duration parse(String text) {
        return text.matches("\\d{1,8}(\\.\\d+)?") && Double.parseDouble(text) <= 31_536_000
            ? Duration.ofMillis(
                new BigDecimal(text).setScale(3, RoundingMode.UP).unscaledValue().longValue())
            : null;
      }
    };
  }

  /** Declares a switch. */
  public static Parameter<Boolean> flag(String name, boolean defaultValue, String help) {
    return new Parameter<>(name, defaultValue, help) {
      @Override
      public String allowed() {
        return "true or false (also 1/0, yes/no, on/off, enabled/disabled)";
      }

      @Override
      @Nullable Boolean parse(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
          case "1", "true", "t", "yes", "y", "on", "enabled", "enable" -> true;
          case "0", "false", "f", "no", "n", "off", "disabled", "disable" -> false;
          default -> null;
        };
      }
    };
  }

  /** Declares free text. */
  public static Parameter<String> text(String name, String defaultValue, String help) {
    return new Parameter<>(name, defaultValue, help) {
      @Override
      public String allowed() {
        return "text";
      }

      @Override
      String parse(String text) {
        return text;
      }
    };
  }

  /** Declares a list of words with commas between them, empty by default. */
  public static Parameter<List<String>> list(String name, String help) {
    return new Parameter<>(name, List.of(), help) {
      @Override
      public String allowed() {
        return "a comma-separated list";
      }

      @Override
      public String format(List<String> value) {
        return String.join(",", value);
      }

      @Override
      List<String> parse(String text) {
        List<String> words = new ArrayList<>();
        for (String word : text.split(",", -1)) {
          if (!word.isBlank()) {
            words.add(word.strip());
          }
        }
        return List.copyOf(words);
      }
    };
  }

  /** Declares a choice among an enum's constants, which users write in lower case. */
  public static <E extends Enum<E>> Parameter<E> choice(String name, E defaultValue, String help) {
    Class<E> type = defaultValue.getDeclaringClass();
    return new Parameter<>(name, defaultValue, help) {
      @Override
      public String allowed() {
        List<String> words = new ArrayList<>();
        for (E constant : type.getEnumConstants()) {
          words.add(format(constant));
        }
        return "one of " + String.join(", ", words);
      }

      @Override
      public String format(E value) {
        return value.name().toLowerCase(Locale.ROOT);
      }

      @Override
      E parse(String text) {
        return Enum.valueOf(type, text.toUpperCase(Locale.ROOT));
      }
    };
  }

  /** Returns the name, as users write it after {@code --mca}. */
  public final String name() {
    return name;
  }

  /** Returns the value that holds when no source gives one. */
  public final T defaultValue() {
    return defaultValue;
  }

  /** Returns a sentence on what the parameter does. */
  public final String help() {
    return help;
  }

  /** Describes the values that are accepted. */
  public abstract String allowed();

  /** Writes a value as a user would. */
  public String format(T value) {
    return value.toString();
  }

  /** Refuses text by returning null, or with an illegal-argument or arithmetic exception. */
  abstract @Nullable T parse(String text);

  @Override
  public final String toString() {
    return name;
  }
}
