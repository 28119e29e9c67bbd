import java.io.BufferedReader;
import java.io.FileReader;
import java.io.InputStreamReader;
import java.util.HashMap;
import java.util.Map;
import weka.classifiers.Classifier;
import weka.core.Instances;
import weka.core.Utils;

/** Fits Weka trees on request, in one JVM, so that benchmark.py can take turns with it. */
public class Timer {
    /** Each line of input is FILE, CLASS INDEX, CLASSIFIER and OPTIONS, with tabs between. */
    public static void main(String[] arguments) throws Exception {
        Map<String, Instances> files = new HashMap<>();
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            String[] request = line.split("\t", -1);
            if (!files.containsKey(request[0])) {
                files.put(request[0], new Instances(new BufferedReader(new FileReader(request[0]))));
            }
            Instances data = files.get(request[0]);
            data.setClassIndex(Integer.parseInt(request[1]));
            Classifier tree = Classifier.forName(
                "weka.classifiers.trees." + request[2], Utils.splitOptions(request[3]));
            long start = System.nanoTime();
            tree.buildClassifier(data);
            System.out.println((System.nanoTime() - start) / 1e9);
        }
    }
}
