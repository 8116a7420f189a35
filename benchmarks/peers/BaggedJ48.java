import java.io.FileReader;
import java.util.Arrays;
import weka.classifiers.meta.Bagging;
import weka.classifiers.trees.J48;
import weka.core.Instances;

/** Prints the median warm seconds to fit and apply 50 bagged J48 trees, and the accuracy. */
public class BaggedJ48 {
    public static void main(String[] files) throws Exception {
        Instances train = read(files[0]), test = read(files[1]);
        double[] seconds = new double[3];
        int right = 0;
        long warm = System.nanoTime() + 2_000_000_000L;
        for (int run = 0; run < seconds.length; ) {
            long start = System.nanoTime();
            Bagging model = new Bagging();
            model.setClassifier(new J48());
            model.setNumIterations(50);
            model.buildClassifier(train);
            right = 0;
            for (int i = 0; i < test.numInstances(); i++) {
                if (model.classifyInstance(test.instance(i)) == test.instance(i).classValue()) right++;
            }
            if (start > warm) seconds[run++] = (System.nanoTime() - start) / 1e9;
        }
        Arrays.sort(seconds);
        System.out.println(seconds[1] + " " + 100.0 * right / test.numInstances());
    }

    static Instances read(String file) throws Exception {
        Instances rows = new Instances(new FileReader(file));
        rows.setClassIndex(rows.numAttributes() - 1);
        return rows;
    }
}
