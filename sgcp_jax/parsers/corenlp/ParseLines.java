import edu.stanford.nlp.ling.CoreLabel;
import edu.stanford.nlp.ling.SentenceUtils;
import edu.stanford.nlp.parser.common.ParserGrammar;
import edu.stanford.nlp.tagger.maxent.MaxentTagger;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/**
 * Parses tokenised sentences from standard input on all cores, with the parser model named in the argument.
 *
 * <p>A batch is one sentence a line, then an empty line. The answer is one tree a line, empty for a failure.
 * Nothing is written until the batch is read, so neither side can block on a full pipe. The program ends with
 * its input, and so never outlives its parent.
 */
public class ParseLines {
  public static void main(String[] args) throws IOException {
    PrintWriter out = new PrintWriter(System.out, false, StandardCharsets.UTF_8);
    System.setOut(System.err); // Keeps CoreNLP's own printing out of the answers.
    ParserGrammar parser = ParserGrammar.loadModel(args[0]);
    MaxentTagger tagger = new MaxentTagger(MaxentTagger.DEFAULT_JAR_PATH);
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));

    List<String> batch = new ArrayList<>();
    for (String line = in.readLine(); line != null; line = in.readLine()) {
      if (!line.isEmpty()) {
        batch.add(line);
        continue;
      }
      batch.parallelStream().map(words -> parse(parser, tagger, words)).forEachOrdered(out::println);
      out.flush();
      batch.clear();
    }
  }

  private static String parse(ParserGrammar parser, MaxentTagger tagger, String line) {
    try {
      List<CoreLabel> words = SentenceUtils.toCoreLabelList(line.split(" "));
      tagger.tagCoreLabels(words);
      return parser.parse(words).toString();
    } catch (RuntimeException | StackOverflowError error) {
      error.printStackTrace();
      return "";
    }
  }
}
